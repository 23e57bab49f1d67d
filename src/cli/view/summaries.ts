// What each record says by itself. It is kept on disk, so that a start reads only the records that have changed.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { State } from "../../engine/state.ts";
import { gantryFolder, type Repo } from "../../git/repo.ts";
import { runFiles, type RunFiles, runFolders } from "../../run/layout.ts";
import { mayBeInBase, type Observation } from "../../run/observe.ts";
import { statusOf } from "../../run/status.ts";
import { errorText, inFull, unlessMissing, UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { readFacts } from "../stats/facts.ts";
import type { Facts } from "../stats/tally.ts";
import type { Row } from "./api.ts";

/** Fewer records than this are read again faster than the file is written. */
const WORTH_SAVING = 50;
/** For so many milliseconds at a time, reading ahead keeps a request waiting. */
const SLICE = 10;

/** What a record's `ready`, or a feature's row, rests on. */
export interface Basis {
  refs: string[];
  ticket: string | null;
  increments: string[];
  /** It also rests on what is not listed here, such as other runs. */
  open: boolean;
}

export interface Summary {
  stamp: string;
  /** Never ready: a record alone cannot say that. */
  row: Row;
  facts?: Facts;
  basis?: Basis;
}

/** Changes whenever the file does, and begins with the time of that. Empty if there is no file. */
export function stampOf(file: string): string {
  try {
    const stat = unlessMissing(() => fs.statSync(file, { throwIfNoEntry: false }));
    return stat ? `${stat.ctimeMs} ${stat.ino} ${stat.size}` : "";
  } catch (error) {
    return `0 ${errorText(error)}`;
  }
}

export function rowOf(name: string, { state, status }: Observation, updated: string): Row {
  const { title, profile, step, round, criteria, questions, reason, cost } = status;
  const proven = criteria.filter(({ result }) => result === "proven").length;
  return {
    run: name,
    title,
    profile,
    step,
    round,
    updated,
    status: status.status,
    usd: cost.usd,
    reason: (status.status === "awaiting_human" ? questions[0]?.question : undefined) ?? reason,
    warnings: [],
    names: `${state.branch} ${state.ticket.source ?? ""}`,
    proven: [proven, criteria.length],
    isTeams: status.read_only,
  };
}

export function damagedRow({ name, record, isTeams }: RunFiles, error: unknown): Row {
  const reason = error instanceof UserError ? `${inFull(error)}; ${error.fix}` : errorText(error);
  const updated = new Date(parseFloat(stampOf(record)) || Date.now()).toISOString();
  const blank = { warnings: [], names: "", profile: "", step: null, round: 0, usd: null };
  return { ...blank, run: name, title: name, status: "damaged", reason, proven: [0, 0], updated, isTeams };
}

function basisOf({ branch, baseBranch, config, follows, ticket, feature, parent }: State): Basis {
  const bases = [`refs/heads/${baseBranch}`, `refs/remotes/${config.remote.name}/${baseBranch}`];
  return {
    refs: [`refs/heads/${branch}`, ...bases, ...(follows ? [follows.ref] : [])],
    ticket: ticket.issue ? null : ticket.source,
    increments: feature?.children.flatMap(({ run }) => run ?? []) ?? [],
    open: (feature ?? parent) !== null || (follows !== null && !/^refs\/(heads|remotes)\//.test(follows.ref)),
  };
}

function summarise(files: RunFiles, stamp: string): Summary {
  try {
    const { state, last, facts } = readFacts(files.record);
    const row = rowOf(files.name, { state, status: statusOf(state, { supervisor: null }) }, last.at);
    const known = { stamp, facts };
    const { isTeams } = files;
    if (row.status === "ready" || isTeams)
      return { ...known, row: { ...row, status: "checking", isTeams }, basis: basisOf(state) };
    // A feature's cost is in other records too.
    return { ...known, row, basis: state.feature || mayBeInBase(state) ? basisOf(state) : undefined };
  } catch (error) {
    return { stamp, row: damagedRow(files, error) };
  }
}

export class Summaries {
  readonly #file: string;
  readonly #folder: string;
  #known: Map<string, Summary> | undefined;
  /** The records that are still to be read, the newest last. */
  #changed: { name: string; stamp: string; at: number }[] = [];
  #unsaved = 0;

  /** `build` names this gantry, since another may summarise in another way. */
  constructor(
    private readonly repo: Repo,
    private readonly build: string,
  ) {
    this.#file = gantryFolder(repo, "view-index.json");
    this.#folder = gantryFolder(repo, "runs");
  }

  /** Reads changed records, the newest first, for about `patience` milliseconds. `unread` counts the rest. */
  read(patience = Infinity): { summaries: Summary[]; unread: number } {
    const known = this.#scan();
    this.#catchUp(patience);
    if (this.#changed.length === 0 && this.#unsaved >= WORTH_SAVING) this.#save(known);
    return { summaries: [...known.values()], unread: this.#changed.length };
  }

  /** Uses the time that a browser takes to start and to draw, and lets its requests through. */
  async readAhead(): Promise<void> {
    const pause = (): Promise<void> => sleep(0, undefined, { ref: false });
    await pause();
    if (!this.#known) this.#scan();
    while (this.#changed.length > 0) {
      await pause();
      this.#catchUp(SLICE);
    }
  }

  #scan(): Map<string, Summary> {
    const before = this.#known ?? this.#load();
    const known = (this.#known = new Map<string, Summary>());
    this.#changed = [];
    for (const name of runFolders(this.repo)) {
      const old = before.get(name);
      // Most records are this clone's, and making all of a run's paths takes longer than a look at one.
      const stamp = stampOf(`${this.#folder}/${name}/record.jsonl`) || stampOf(runFiles(this.repo, name).record);
      if (old?.stamp === stamp) known.set(name, old);
      else if (stamp !== "") this.#changed.push({ name, stamp, at: parseFloat(stamp) });
    }
    this.#changed.sort((one, other) => one.at - other.at);
    return known;
  }

  #catchUp(patience: number): void {
    const deadline = Date.now() + patience;
    while (Date.now() <= deadline) {
      const next = this.#changed.pop();
      if (!next) return;
      this.#known?.set(next.name, summarise(runFiles(this.repo, next.name), next.stamp));
      this.#unsaved += 1;
    }
  }

  #load(): Map<string, Summary> {
    try {
      const saved = JSON.parse(fs.readFileSync(this.#file, "utf8")) as { build: string; summaries: Summary[] };
      return new Map(saved.build === this.build ? saved.summaries.map((each) => [each.row.run, each]) : []);
    } catch {
      // The records have all that it had.
      return new Map();
    }
  }

  #save(known: Map<string, Summary>): void {
    this.#unsaved = 0;
    const summaries = [...known.values()].filter(({ facts }) => facts);
    try {
      writeWhole(this.#file, JSON.stringify({ build: this.build, summaries }));
    } catch {
      // On a full or read-only disk, the next start is only slower.
    }
  }
}
