import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { loadPipeline } from "../../../src/config/pipelines.ts";
import { configSchema } from "../../../src/config/schema.ts";
import { readinessGaps } from "../../../src/engine/readiness.ts";
import { initialState } from "../../../src/engine/state.ts";

const assets = fileURLToPath(new URL("../../../assets", import.meta.url));

test("whatever path a run took, a failed check, a missing waiver or a silent specialist keeps it from ready", async () => {
  const config = configSchema.parse({ version: 1, specialists: { db: { labels: ["db"], blocks: true } } });
  const pipeline = await loadPipeline({ root: assets, assets }, "quick", config);
  const gaps = (verdict, more) =>
    readinessGaps({
      ...initialState({
        pipeline,
        config,
        ticket: { criteria: [{ id: "AC-1", text: "" }] },
        head: "h",
        allowedPaths: [],
      }),
      verdict: { head: "h", proofs: [{ ac: "AC-1", result: "proven" }], checks: [], concerns: [], ...verdict },
      tip: "h",
      ...more,
    });
  expect(gaps({ rules: [{ id: "K17", result: "warned" }] })).toEqual([]);
  expect(gaps({ rules: [{ id: "K13", title: "Secrets", result: "failed" }] })).toEqual(['the check "Secrets" fails']);

  const oversize = { lines: 30, limit: 10 };
  const { consents } = initialState({ pipeline, config, ticket: { criteria: [] }, allowedPaths: [] });
  const waived = (...lines) => gaps({ oversize }, { consents: { ...consents, waiver: new Set(lines) } }).length;
  expect([waived(), waived("19"), waived("20")]).toEqual([1, 1, 0]);

  const specialists = [{ name: "db", blocks: true }];
  expect(gaps({ specialists })).toEqual(["the specialist db has no report that approves"]);
  expect(gaps({ specialists }, { approvals: new Map([["review:db", "approved"]]) })).toEqual([]);
});
