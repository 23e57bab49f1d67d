import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadPipeline } from "../../src/config/pipelines.ts";
import { configSchema } from "../../src/config/schema.ts";
import { decide } from "../../src/engine/decide.ts";
import { apply, fold } from "../../src/engine/fold.ts";
import { gateChoices, refusal, shownAtGate } from "../../src/engine/messages.ts";
import { openQuestions } from "../../src/engine/state.ts";
import { pipelineProblems } from "../../src/engine/validate.ts";
import { checkPlan, specTicket } from "../../src/planning/check-plan.ts";
import { digestOf, withStatus } from "../../src/planning/documents.ts";
import { parseNote, recall, whyNotKept } from "../../src/planning/memory.ts";
import { parsePlan, ticked } from "../../src/planning/plan.ts";
import { nextMoves } from "../../src/planning/schedule.ts";
import { PATHS, planOf, specOf } from "../kit/feature.js";

const sources = {
  root: fileURLToPath(new URL("../kit", import.meta.url)),
  assets: fileURLToPath(new URL("../../assets", import.meta.url)),
};
const pipeline = await loadPipeline(sources, "build");

describe("a feature's gates", () => {
  const NEEDS = {
    "write-spec": ["design"],
    "harden-spec": ["design"],
    "write-plan": ["design", "spec"],
    "harden-plan": ["design", "spec"],
    execute: ["design", "spec", "plan"],
  };

  /** Plays a run in which agents and a person do anything. It keeps its own account of which texts a person has approved. */
  function play(rolls) {
    const config = configSchema.parse({ version: 1, limits: { rounds: 50 } });
    const state = fold([
      {
        type: "started",
        run: "ops",
        id: "1",
        pipeline,
        config,
        ticket: { criteria: [] },
        base: "c0",
        head: "c0",
        allowedPaths: [],
        feature: { paths: PATHS },
      },
    ]);
    const texts = {};
    const approved = {};
    const reached = new Set();
    let count = 0;
    let pushed = undefined;
    const roll = (sides) => (rolls.pop() ?? 0) % sides;
    const write = (kind) => ((texts[kind] = `t${(count += 1)}`), `c${count}`);
    const tell = (message) => refusal(state, message) === undefined && (apply(state, message), true);

    function interfere() {
      const shown = shownAtGate(state);
      const choice = gateChoices(state)[roll(8) === 7 ? 1 : 0] ?? "approved";
      const acts = [
        () =>
          tell({ type: "approved", choice, gate: state.gates }) &&
          (approved[shown.document] = choice === "hand-off" ? undefined : shown.digest),
        () => tell({ type: "answered", question: openQuestions(state)[0]?.id, answer: "Yes, approved, go." }),
        () => (pushed = ["design", "spec", "plan"][roll(3)]),
        () => tell({ type: "rejected", text: "No.", gate: state.gates }),
        () => tell({ type: "approved", choice, gate: state.gates - 1 }),
        () => tell({ type: ["resumed", "retried", "child-ended", "round-allowed", "paused"][roll(5)] }),
      ];
      (acts[roll(10)] ?? acts[0])();
    }

    function perform(action) {
      if (action.type === "record") return action.event;
      if (action.type === "sync") {
        if (pushed)
          return ((head) => ((pushed = undefined), { type: "head-moved", head, tip: head, base: "c0" }))(write(pushed));
        const isRead = JSON.stringify(texts) === JSON.stringify(state.feature.documents);
        return isRead ? { type: "synced", tip: state.head } : { type: "documents-read", documents: { ...texts } };
      }
      const step = action.turn?.step ?? action.step;
      for (const kind of NEEDS[step] ?? [])
        expect([step, kind, approved[kind]]).toEqual([step, kind, texts[kind] ?? "a text"]);
      reached.add(step);
      if (action.type === "program") {
        const { document, next } = pipeline.steps[step];
        const fails = action.program === "check-document" && (!texts[document] || roll(12) === 11);
        return { type: "program-ended", step, outcome: fails ? "failed" : Object.keys(next)[0] };
      }
      const written = roll(4) === 3 ? undefined : { commit: write(pipeline.steps[step].document) };
      const result =
        roll(8) === 7
          ? { kind: "asked", question: "?", written }
          : { kind: "answered", account: { outcome: "done", summary: "Approved." }, written };
      return { type: "turn-ended", turn: action.turn.turn, result };
    }

    for (let moves = 0; moves < 400; moves += 1) {
      const [action] = decide(state);
      if (!action || roll(25) === 24) interfere();
      else apply(state, perform(action));
    }
    return reached;
  }

  test("no sequence of events reaches planning or execution without a person's approval of the very text", () => {
    let executed = 0;
    const property = fc.property(
      fc.array(fc.nat(599), { minLength: 400, maxLength: 400 }),
      (rolls) => void (executed += Number(play([...rolls]).has("execute"))),
    );
    fc.assert(property, { seed: 9, numRuns: 250 });
    expect(executed).toBeGreaterThan(100);
  });

  test.each([
    [
      "check-spec",
      { next: { passed: "write-plan" }, back: { failed: "approve-spec" } },
      /a path leads to "write-plan" without the approval at "approve-spec"/,
    ],
    [
      "approve-design",
      { kind: "program", program: "propose", next: { published: "write-spec" } },
      /exactly one gate for each/,
    ],
    ["write-plan", { writes: ["code"] }, /writes its document and no code/],
  ])("a pipeline cannot get around them at %s", (name, change, problem) => {
    const steps = { ...pipeline.steps, [name]: { ...pipeline.steps[name], ...change } };
    expect(pipelineProblems({ ...pipeline, steps }).join("\n")).toMatch(problem);
  });
});

describe("a plan", () => {
  const clean = planOf(["none", "1", "none", "1-3"]);
  const facts = (text) =>
    parsePlan(text, "plan").increments.map(({ id, title, needs, covers, size, paths, criteria, done }) => [
      id,
      title,
      needs,
      covers,
      size,
      paths,
      criteria.length,
      done,
    ]);

  test("gives its increments", () => {
    expect(facts(clean).at(-1)).toEqual(["4", "Add op4", ["1", "2", "3"], ["AC-4"], 10, ["ops/**"], 1, false]);
    expect(facts(clean.replace("- Depends on: 1-3\n", "")).at(-1)[2]).toEqual(["3"]);
    expect(facts(`${clean}\n\`\`\`\n## Increment 5: In code\n\`\`\`\n`)).toHaveLength(4);
  });

  test.each([
    ["CRLF and a byte order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["other bullets and bold labels", (text) => text.replace(/^- (\w[\w ]+):/gm, "* **$1:**").replace(/^- /gm, "* ")],
    [
      "other letter case",
      (text) =>
        text.replace(/Increment|Depends on|Covers|AC-|Size|none/g, (word) =>
          word === "AC-" ? "ac-" : word.toUpperCase(),
        ),
    ],
    ["blank rows and a comment", (text) => `<!--\nA note.\n-->\n${text.replaceAll("\n- ", "\n\n- ")}`],
    [
      "words around the numbers",
      (text) => text.replace("1-3", "Increment 1, #2 and 3").replaceAll("Size: 10", "Size: ~10 lines"),
    ],
  ])("reads the same with %s, and a tick changes one box and no approval", (_, vary) => {
    const text = vary(clean);
    expect(facts(text)).toEqual(facts(clean));
    const after = ticked(text, parsePlan(text, "plan").increments[1]);
    expect([after.replace("[x]", "[ ]"), facts(after).map((each) => each.at(-1)), digestOf(after)]).toEqual([
      text,
      [false, true, false, false],
      digestOf(text),
    ]);
  });

  test.each([
    [10, planOf(["none"])],
    [undefined, planOf(["none"]).replace("- Size: 10\n", "")],
    [150, `${planOf(["none"]).replace("- Size: 10\n", "")}- Size: about 150 changed lines\n`],
  ])("a criterion that opens with a field's name is still a criterion, beside the size %s", (expected, text) => {
    const [{ size, criteria }] = parsePlan(`${text}- Size: an upload has 5 MB at most.\n`, "plan").increments;
    expect([size, criteria.at(-1)]).toEqual([expected, { id: "AC-2", text: "Size: an upload has 5 MB at most." }]);
  });

  test("covers a spec whose ids have leading zeros", () => {
    const { criteria } = specTicket(specOf(4).replaceAll("AC-", "AC-0"), "ops.md");
    const plan = parsePlan(clean.replaceAll("AC-", "AC-0"), "plan");
    expect(checkPlan(plan, { criteria, sizes: new Map([["", 400]]) })).toEqual([]);
  });

  test("an increment with no box gets one, and a spec's status is no part of what was approved", () => {
    const text = clean.replaceAll("- [ ] Delivered\n", "");
    const after = ticked(text, parsePlan(text, "plan").increments[0]);
    expect([facts(after)[0].at(-1), digestOf(after)]).toEqual([true, digestOf(text)]);
    for (const spec of [
      specOf(1),
      `---\r\ntype: spec # kept\r\nStatus: draft\r\n---\r\n${specOf(1)}`,
      `---\ntype: spec\n---\n${specOf(1)}`,
    ]) {
      const marked = withStatus(spec, "approved");
      expect([marked.match(/status: \w+/gi), digestOf(marked), marked.includes("# kept")]).toEqual([
        ["status: approved"],
        digestOf(spec),
        spec.includes("# kept"),
      ]);
    }
  });
});

test("whatever the graph and the order in which they end, each increment starts on all it needs, and they end as one stack", () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 8 });
  const property = fc.property(graphs, fc.infiniteStream(fc.nat()), (graph, rolls) => {
    const increments = graph.map((needs, index) => ({
      id: String(index),
      needs: index === 0 ? [] : needs.map((each) => String(each % index)),
    }));
    const floor = { branch: "feat", commit: "" };
    const views = new Map();
    let children = [];
    for (let moves = 0; moves < 500; moves += 1) {
      for (const { kind, id, onto, top } of nextMoves({ increments, children, views, floor, isStack: true })) {
        // A commit's name is the increments that it has.
        if (kind === "finish") return void expect([...top.commit].sort()).toEqual(increments.map((each) => each.id));
        if (kind === "start") expect([...onto.commit]).toEqual(expect.arrayContaining(increments[id].needs));
        if (onto) views.set(id, { standing: "working", on: onto, own: { branch: id, commit: onto.commit + id } });
        const outcome = { start: "started", restack: "restacking", place: "placed" }[kind];
        const [placed, loose] = [true, false].map((is) =>
          children.filter((each) => each.id !== id && (each.outcome === "placed") === is),
        );
        if (outcome) children = [...placed, { id, outcome }, ...loose];
        const working = [...views.values()].filter(({ standing }) => standing === "working");
        if (kind === "wait") working[rolls.next().value % working.length].standing = "ready";
      }
    }
    throw new Error("It never finished.");
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});

describe("the memory", () => {
  const note = (text, ...scope) => ({ scope, text });
  const cents = note("Prices are whole cents everywhere, and only the view divides them.", "src/billing/**");

  test("keeps what is new, scoped and lasting", () => {
    const fresh = note("The tax table must stay sorted, since lookups bisect it.", "src/billing");
    const offered = [
      note("Prices are whole cents everywhere; only the view divides them!", "src/**"),
      note(fresh.text, "**"),
      note(fresh.text, "lib/**"),
      note("Use cents.", "src/**"),
      note("Added the seat count to the invoice page.", "src/**"),
      fresh,
    ];
    expect(offered.filter((each) => !whyNotKept(each, [cents], ["src/billing/tax.ts"]))).toEqual([fresh]);
  });

  test("gives a turn the notes on its paths, the closest first, within the budget", () => {
    const wide = note("Every module exports one function and no class.", "src/**");
    const other = note("Pages are rendered on the server alone.", "web/**");
    expect(recall([wide, other, cents], ["src/billing/tax.ts"], 200)).toEqual([cents, wide]);
    expect(recall([wide, other, cents], ["src/billing/tax.ts"], 80)).toEqual([cents]);
    expect(parseNote("---\r\ntype: gotcha\r\nscope: src/*.{a,b}, web/**\r\n---\r\nText.\r\n")).toEqual(
      note("Text.", "src/*.{a,b}", "web/**"),
    );
    expect(parseNote("---\nscope: **/*.ts, web/**\n---\nText.").scope).toEqual(["**/*.ts", "web/**"]);
    expect(parseNote("---\nscope: [*.ts]\n---\nText.").scope).toEqual(["*.ts"]);
    expect(parseNote("---\nscope: web/**\nhook: `x` has a trap: it waits.\n---\nText.")).toEqual(
      note("Text.", "web/**"),
    );
    expect(recall([parseNote("---\nname: logs\n---\nText.")], [], 80)).toEqual([note("Text.", "*")]);
    expect([parseNote("# Index\n"), parseNote("---\ntype: spec\nscope: src/**\n---\nText.")]).toEqual([
      undefined,
      undefined,
    ]);
  });
});
