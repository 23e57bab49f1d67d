// Property tests: a simulated world answers the engine with any outcomes, in any order, while a person interferes.
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadPipeline } from "../../src/config/pipelines.ts";
import { configSchema } from "../../src/config/schema.ts";
import { decide } from "../../src/engine/decide.ts";
import { apply, fold } from "../../src/engine/fold.ts";
import { refusal } from "../../src/engine/messages.ts";
import { edgesOf, givesProofs, hasHandoff, isReview, isWriter } from "../../src/engine/pipeline.ts";
import { maxRounds, openQuestions } from "../../src/engine/state.ts";

const sources = {
  root: fileURLToPath(new URL("../kit", import.meta.url)),
  assets: fileURLToPath(new URL("../../assets", import.meta.url)),
};
const CRITERIA = [
  { id: "AC-1", text: "One." },
  { id: "AC-2", text: "Two." },
];
const FINDING = { severity: "blocking", area: "code", summary: "Wrong." };

/** Stands in for agents, git and programs. `dice` decide; a low roll, or none left, is the honest result. */
class World {
  events = [];
  /** Goes up whenever the work, its proofs or its ticket change. A clean merge leaves it. */
  work = 0;
  /** Goes up with the checks. */
  checks = 0;
  verdict = null;
  approvals = new Map();
  outside = [];
  #commits = 0;

  constructor(pipeline, limits, dice, criteria) {
    this.dice = [...dice];
    const ticket = { id: "t", title: "T", body: "", criteria, source: null };
    const config = configSchema.parse({ version: 1, limits });
    const started = { type: "started", version: 1, run: "t", id: "", pipeline, config, ticket, allowedPaths: [] };
    this.events.push({ ...started, branch: "ticket/t", baseBranch: "main", base: "c0", head: "c0" });
    this.state = fold(structuredClone(this.events));
  }

  pick(...choices) {
    const roll = this.dice.shift() ?? 0;
    return roll < 60 ? choices[0] : choices[roll % choices.length];
  }

  commit() {
    return `c${++this.#commits}`;
  }

  record(event) {
    this.events.push(structuredClone(event));
    apply(this.state, event);
  }

  account(step, { step: name, focus, covers = [] }) {
    const outcome = this.pick(...edgesOf(step).map((edge) => edge.outcome));
    const account = { outcome, summary: "", findings: step.next[outcome] ? [] : [FINDING] };
    if (isReview(step)) this.approvals.set(`${name} ${focus}`, outcome === "approved" ? this.work : -1);
    // An objection on another focus's behalf stands at the seat that raised it.
    for (const each of covers) this.approvals.set(`${name} ${each}`, this.work);
    if (hasHandoff(step, "criteria")) account.criteria = CRITERIA;
    if (givesProofs(step) && step.next[outcome]) {
      const second = this.pick({ command: "b" }, { command: "c" }, { command: null, deferred: true });
      account.proofs = [
        { ac: "AC-1", command: "a" },
        { ac: "AC-2", ...second },
      ];
      if (JSON.stringify(account.proofs) !== JSON.stringify(this.state.proofs)) this.work += 1;
    }
    return account;
  }

  turn(turn) {
    const step = this.state.pipeline.steps[turn.step];
    const kind = this.pick(
      "answered",
      "crashed",
      "crashed",
      "asked",
      "blocked",
      "rate-limited",
      "lost",
      "unusable",
      isWriter(step) ? "rejected" : "answered",
    );
    const result = {
      kind,
      reason: "",
      fix: "",
      question: "?",
      until: 0,
      paths: [],
      protectedPaths: [],
      finding: FINDING,
    };
    if (kind === "answered") result.account = this.account(step, turn);
    if (isWriter(step) && ["answered", "asked"].includes(kind) && this.pick(true, false)) {
      result.written = { commit: this.commit() };
      this.work += 1;
    }
    return { type: "turn-ended", turn: turn.turn, result, usage: { usd: 1 } };
  }

  program({ step, program }) {
    const { head, base, baseMerged, proofs, pipeline } = this.state;
    const outcomes = edgesOf(pipeline.steps[step]).map((edge) => edge.outcome);
    const outcome = this.pick(...outcomes.filter((each) => each !== "merged" || !baseMerged), "blocked");
    const event = { type: "program-ended", step, outcome };
    if (outcome === "blocked") event.problem = { reason: "Broken.", fix: "Mend it." };
    if (program === "check") {
      // The results are rolled apart from the outcome, so "passed" may be a lie that the engine must see through.
      const results = proofs.map(({ ac, deferred }) => ({
        ac,
        result: deferred ? "deferred" : this.pick("proven", "holds", "judged", "failed"),
      }));
      event.verdict = {
        head,
        base,
        proofs: results,
        checks: [{ name: "unit", result: this.pick("passed", "flaky", "failed") }],
        concerns: [],
      };
      this.verdict = { ...event.verdict, work: this.work, checksVersion: this.checks };
    }
    if (program === "deliver" && !["delivered", "blocked"].includes(outcome)) {
      event.merged = {
        commit: this.commit(),
        base: this.commit(),
        conflicts: outcome === "merged" ? undefined : ["file"],
      };
      if (outcome !== "merged") this.work += 1;
    }
    return event;
  }

  sync() {
    const change = this.outside.shift();
    if (change) this.work += 1;
    if (change === "edit") return { type: "ticket-changed", ticket: { ...this.state.ticket, criteria: CRITERIA } };
    const head = this.commit();
    if (change)
      return { type: "head-moved", head, tip: head, base: this.state.base, kept: change === "clash" ? "k" : undefined };
    return { type: "synced", tip: this.state.conflict?.parents[0] ?? this.state.head };
  }

  /** Finishes one of the things that are under way. False if the run is at rest. */
  step() {
    const action = this.pick(...decide(this.state));
    if (!action) return false;
    const events = {
      record: () => action.event,
      sync: () => this.sync(),
      turn: () => this.turn(action.turn),
      program: () => this.program(action),
      wait: () => ({ type: "waited", focus: action.focus }),
      "abort-turn": () => ({ type: "turn-ended", turn: action.turn.turn, result: { kind: "lost" } }),
    };
    this.record(events[action.type]());
    return true;
  }

  interfere(type) {
    const { state } = this;
    if (["edit", "commit", "clash"].includes(type)) return this.outside.push(type);
    const config = { ...state.config, checks: { unit: `v${this.checks + 1}` } };
    const details = {
      question: openQuestions(state)[0]?.id,
      answer: "So.",
      choice: "approved",
      gate: state.gates,
      text: "More.",
      path: "p",
    };
    const message = { type, ...details, ...(type === "config-reloaded" && { config, pipeline: state.pipeline }) };
    if (refusal(state, message) !== undefined) return;
    if (type === "config-reloaded") this.checks += 1;
    if (type === "revised") this.work += 1;
    this.record(message);
  }

  /** From what the world itself handed out, not from the engine's state. */
  expectEarned() {
    const { verdict, state } = this;
    expect(verdict).toMatchObject({ head: state.head, work: this.work, checksVersion: this.checks });
    expect(state.tip).toBe(state.head);
    expect(verdict.proofs.map(({ ac }) => ac)).toEqual(["AC-1", "AC-2"]);
    const results = [...verdict.proofs, ...verdict.checks].map(({ result }) => result);
    expect(results).not.toContain("failed");
    if (state.pipeline.requireProven) expect(results).toContain("proven");
    if (results.includes("deferred")) expect(this.events.some(({ type }) => type === "approved")).toBe(true);
    const judges = Object.entries(state.pipeline.steps).filter(([, step]) => isReview(step));
    const seats = judges.flatMap(([name, step]) =>
      Object.keys(step.focuses ?? { null: "" }).map((focus) => `${name} ${focus}`),
    );
    expect(seats.map((seat) => this.approvals.get(seat))).toEqual(seats.map(() => this.work));
  }
}

const limits = fc.record({
  rounds: fc.nat(3),
  crashes: fc.nat(2),
  cost: fc.option(fc.integer({ min: 1, max: 20 }), { nil: undefined }),
});
const dice = fc.array(fc.noBias(fc.nat(79)), { maxLength: 300, size: "max" });
const criteria = fc.constantFrom(CRITERIA, CRITERIA, CRITERIA, []);
const acts = [
  "edit",
  "commit",
  "clash",
  "paused",
  "resumed",
  "resumed",
  "retried",
  "round-allowed",
  "path-allowed",
  "answered",
  "answered",
];
const interference = fc.array(
  fc.tuple(fc.nat(40), fc.constantFrom(...acts, "approved", "approved", "rejected", "revised", "config-reloaded")),
  { maxLength: 25, size: "max" },
);
const SETTINGS = { seed: 20261225, numRuns: 600 };

describe.each(["single-ticket", "quick", "verify", "refactor"])("%s", async (name) => {
  const pipeline = await loadPipeline(sources, name);

  test("left alone, a run ends or waits for a person within its limits", () => {
    const endings = new Set();
    fc.assert(
      fc.property(limits, dice, criteria, (given, rolls, list) => {
        const world = new World(pipeline, given, rolls, list);
        let steps = 0;
        while (world.step()) expect((steps += 1)).toBeLessThan(2000);
        const { events, state } = world;
        expect(state.stop).not.toBeNull();
        expect(state.round).toBeLessThanOrEqual(given.rounds);
        // Each round passes each step once, and twice after a merge.
        expect(events.filter(({ type }) => type === "entered").length).toBeLessThanOrEqual(
          (given.rounds + 1) * 2 * Object.keys(pipeline.steps).length,
        );
        let spent = 0;
        for (const event of events) {
          if (event.type === "turn-ended") spent += 1;
          if (event.type === "turn-started")
            expect(event.attempt <= given.crashes + 1 && spent < (given.cost ?? Infinity)).toBe(true);
        }
        if (state.stop.status === "ready") world.expectEarned();
        endings.add(state.stop.status);
      }),
      SETTINGS,
    );
    expect([...endings].sort()).toEqual(["awaiting_human", "blocked", "failed", "ready"]);
  });

  test("whatever a person does and when, ready means proofs and approvals that are valid for the head", () => {
    let readies = 0;
    fc.assert(
      fc.property(limits, dice, criteria, interference, (given, rolls, list, acts) => {
        const world = new World(pipeline, given, rolls, list);
        for (const [steps, act] of [...acts, [Infinity, "cancelled"]]) {
          for (let step = 0; step < steps && world.step(); step += 1) expect(step).toBeLessThan(2000);
          expect(world.state.round).toBeLessThanOrEqual(maxRounds(world.state));
          if (world.state.stop?.status === "ready") {
            world.expectEarned();
            readies += 1;
          }
          world.interfere(act);
        }
        expect(decide(fold(world.events))).toEqual(decide(world.state));
      }),
      SETTINGS,
    );
    expect(readies).toBeGreaterThan(100);
  });

  test("fold and decide change nothing that they are given", () => {
    fc.assert(
      fc.property(limits, dice, (given, rolls) => {
        const world = new World(pipeline, given, rolls, CRITERIA);
        while (world.step());
        const before = JSON.stringify(world.events);
        const state = fold(world.events);
        decide(state);
        expect([JSON.stringify(world.events), state]).toEqual([before, world.state]);
      }),
      { ...SETTINGS, numRuns: 50 },
    );
  });
});
