// The viewer's API. Every answer passes through the mask on its way out.
import { createHash } from "node:crypto";
import path from "node:path";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Agent } from "../../config/schema.ts";
import { mergeTrees } from "../../git/merge.ts";
import type { Repo } from "../../git/repo.ts";
import { unattended } from "../../operations/caller.ts";
import { observeNow } from "../../operations/status.ts";
import type { Turn } from "../../run/history.ts";
import { findRun, readEvidence, repoOfRun, type RunFiles } from "../../run/layout.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { asUserError, errorText, UserError } from "../../system/errors.ts";
import { learnCopiedSecrets } from "../../workspace/copies/copied-secrets.ts";
import { isLearntIn, replacedFacts } from "../stats/facts.ts";
import { tally } from "../stats/tally.ts";
import type { World } from "../world.ts";
import type { Changes, Document, FeatureDetail, Problem, RunList } from "./api.ts";
import { changesIn, patchOf, type Range } from "./changes.ts";
import { marksOf } from "./marks.ts";
import { type Opened, openRecord } from "./opened.ts";
import { detailOf } from "./run-detail.ts";
import { RunRows } from "./run-list.ts";
import { stampOf, Summaries } from "./summaries.ts";
import { excerptOf } from "./transcript.ts";

const MAX_MESSAGE = 256 * 1024;
const ASK_FORGE_EVERY = 60_000;

function turnOf({ files, history: { turns } }: Opened, number: string | undefined): Turn {
  const found = turns.find(({ turn }) => String(turn) === number);
  if (!found)
    throw new UserError(`run ${files.name} has no turn ${number ?? ""}`, { fix: "pick one from its timeline" });
  return found;
}

/** What one turn wrote, even if that was set aside. */
function rangeOfTurn({ head, result }: Turn): Range | undefined {
  const commit =
    (result && "written" in result ? result.written?.commit : undefined) ??
    (result && "kept" in result ? result.kept : undefined);
  return commit === undefined ? undefined : [head, commit];
}

/** What the whole run did, or what it has done since it was sent back. What the base brought meanwhile is left out. */
async function rangeOfRun({ git }: Repo, { state, sentBack }: Opened, since: string | undefined): Promise<Range> {
  const seen = sentBack.find(({ seq }) => String(seq) === since);
  if (!seen) return [state.base, state.head];
  return [seen.base === state.base ? seen.head : (await mergeTrees(git, seen.head, state.base)).tree, state.head];
}

const offset = (text: string | undefined): number | undefined =>
  /^\d{1,15}$/.test(text ?? "") ? Number(text) : undefined;

export function apiOf(world: World, repo: Repo): Hono {
  const summaries = new Summaries(repo, stampOf(world.self.at(-1) ?? ""));
  // What goes wrong here goes wrong again for the first request, which reports it.
  summaries.readAhead().catch(() => undefined);
  const rows = new RunRows(world, repo, summaries);
  const ofFeatures = (): string[] =>
    summaries
      .read()
      .summaries.flatMap(({ row, facts }) => (facts?.feature === undefined || row.isTeams ? [] : row.run));
  const secrets = new Secrets(world.env);
  const asked = new Map<string, number>();

  function reply(c: Context, value: unknown): Response {
    const mask = (_: string, item: unknown): unknown => (typeof item === "string" ? secrets.maskDistinct(item) : item);
    const plain = JSON.stringify(value);
    const body = secrets.occurIn(plain) ? JSON.stringify(value, mask) : plain;
    const etag = `"${createHash("sha256").update(body).digest("base64url")}"`;
    if (c.req.header("if-none-match") === etag) return c.body(null, 304, { etag });
    return c.body(body, 200, { etag, "content-type": "application/json" });
  }

  const filesOf = (c: Context): RunFiles => findRun(repo, c.req.param("run") ?? "");

  async function open(c: Context): Promise<Opened> {
    const run = openRecord(filesOf(c));
    const { files, state } = run;
    // A turn's log is masked on disk only when the turn has ended.
    if (state.config.worktree.copy.length > 0) await learnCopiedSecrets(secrets, repoOfRun(repo, files), state);
    return run;
  }

  /** As `gantry status <run>` does, but without making the page wait for a network. */
  async function askForge(files: RunFiles): Promise<void> {
    if (Date.now() - (asked.get(files.name) ?? 0) < ASK_FORGE_EVERY) return;
    asked.set(files.name, Date.now());
    await observeNow(unattended(world), repo, files);
  }

  const featureIn = async (c: Context): Promise<FeatureDetail> =>
    (await import("./features.ts")).featureOf(world, repo, ofFeatures(), c.req.param("name") ?? "", secrets);
  const bodyOf = (c: Context): Promise<unknown> => c.req.json().catch(() => undefined);

  const api = new Hono();
  api.get("/runs", async (c) =>
    reply(c, { repository: path.basename(repo.root), ...(await rows.list()) } satisfies RunList),
  );
  api.get("/stats", (c) => {
    const all = summaries.read().summaries;
    const counted = all.flatMap(({ facts }) => facts ?? []);
    const damaged = all.flatMap(({ facts, row }) => (facts ? [] : row.run));
    return reply(c, tally([...counted, ...replacedFacts(repo)], damaged, isLearntIn(repo)));
  });
  api.get("/features", async (c) =>
    reply(
      c,
      (
        await (
          await import("../../features/board.ts")
        ).boardWithTexts(world, repo, { offline: true, among: ofFeatures() })
      ).cards,
    ),
  );
  api.get("/features/:name", async (c) => reply(c, await featureIn(c)));
  api.get("/runs/:run/documents", async (c) =>
    reply(c, await (await import("./features.ts")).documentsOf(repo, (await open(c)).files.name, secrets)),
  );
  api.get("/runs/:run", async (c) => {
    const files = filesOf(c);
    const detail = await detailOf(world, repo, files);
    if (detail.status.status === "ready" && detail.status.pr_number !== null) askForge(files).catch(() => undefined);
    return reply(c, detail);
  });
  api.get("/runs/:run/ticket", async (c) => {
    const { source, body } = (await open(c)).state.ticket;
    const tree = (await import("../../tickets/tree.ts")).treeOf(secrets.maskDistinct(body));
    return reply(c, { path: source, tree } satisfies Document);
  });
  api.get("/runs/:run/evidence/:file", (c) => {
    const bytes = readEvidence(filesOf(c), c.req.param("file"));
    if (!bytes) throw new UserError("this file is not in this clone", { fix: "look where the run was at work" });
    return c.body(new Uint8Array(bytes), 200, { "content-type": "application/octet-stream" });
  });
  api.get("/runs/:run/transcript", async (c) => {
    const run = await open(c);
    const { turn: number, job, stream, from, before } = c.req.query();
    const turn = turnOf(run, number);
    const harness = await world.ports.harness(turn.harness as Agent["harness"]);
    const place = { job: offset(job) ?? 0, from: offset(from), before: offset(before) };
    const source = { files: run.files, harness, secrets };
    const which = { turn: turn.turn, ended: turn.end !== undefined };
    return reply(c, excerptOf(source, which, { ...place, stream: stream === "stderr" ? "stderr" : "stdout" }));
  });
  api.get("/runs/:run/changes", async (c) => {
    const run = await open(c);
    const { turn, since, file } = c.req.query();
    const range = turn === undefined ? await rangeOfRun(repo, run, since) : rangeOfTurn(turnOf(run, turn));
    if (file !== undefined) return reply(c, await patchOf(repo.git, range, file, secrets));
    const changes = await changesIn(repo.git, range);
    const marks = turn === undefined ? await marksOf(repo.git, run, changes.files) : [];
    return reply(c, { ...changes, marks } satisfies Changes);
  });
  const limit = bodyLimit({
    maxSize: MAX_MESSAGE,
    // The rest of the body is not read, so the connection can carry no other request.
    onError: (c) =>
      c.json({ what: "this text is over 256 KB", fix: "shorten it" } satisfies Problem, 413, { connection: "close" }),
  });
  api.post("/runs/:run/messages", limit, async (c) => {
    const { files } = await open(c);
    return reply(c, await (await import("./act.ts")).act(world, repo, files, secrets, await bodyOf(c)));
  });
  api.post("/features/:name/execution", limit, async (c) =>
    reply(c, await (await import("./execute.ts")).execute(world, repo, await featureIn(c), await bodyOf(c))),
  );
  api.onError((error, c) => {
    const known = asUserError(error);
    const problem: Problem = known
      ? { what: known.message, why: known.why, fix: known.fix }
      : { what: "gantry could not do this", why: errorText(error), fix: "see whether `gantry status` reports more" };
    return c.json(secrets.maskProse(problem, true), known ? 400 : 500);
  });
  return api;
}
