// Every run as a row, kept up to date at a cost that does not grow with the runs at rest.
import fs from "node:fs";
import path from "node:path";
import type { State } from "../../engine/state.ts";
import type { Repo } from "../../git/repo.ts";
import type { TicketFiles } from "../../ports/ticket-files.ts";
import { gantryFolder, repoOfRun, runFiles, type RunFiles } from "../../run/layout.ts";
import { holderOf } from "../../run/lock.ts";
import { observe } from "../../run/observe.ts";
import { sightingFile } from "../../run/sighting.ts";
import { statusOf, type Status } from "../../run/status.ts";
import { errorText, inFull, unlessMissing, UserError } from "../../system/errors.ts";
import { listFolder } from "../../system/files.ts";
import { inPool } from "../../system/pool.ts";
import { readFacts } from "../stats/facts.ts";
import { tally, type Facts, type Stats } from "../stats/tally.ts";
import type { Row } from "./api.ts";

/** Runs that ended ready are looked at so many for each request, since each takes a git process. */
const LOOKS = 12;
const LOOK_AGAIN = 30_000;

/** What a record's `ready` rests on, and how those things stood at the last look. */
interface Basis {
  refs: string[];
  paths: () => string[];
  /** It also rests on what is not listed here, such as other runs, and so is looked at every time. */
  stacked: boolean;
  seen?: string;
  at: number;
}

interface Entry {
  files: RunFiles;
  stamp: string;
  row: Row;
  facts?: Facts;
  ofFeature?: boolean;
  /** Its record has not ended, so its status depends on whether a supervisor lives. */
  atWork?: boolean;
  ready?: Basis;
}

function stampOf(file: string): string {
  try {
    const stat = unlessMissing(() => fs.statSync(file, { throwIfNoEntry: false }));
    return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : "";
  } catch (error) {
    return errorText(error);
  }
}

function rowOf(name: string, status: Status, updated: string): Row {
  const { title, profile, step, round, criteria, questions, reason, cost } = status;
  const proven = criteria.filter(({ result }) => result === "proven").length;
  return {
    ...{ run: name, title, profile, step, round, updated, status: status.status, usd: cost.usd },
    reason: (status.status === "awaiting_human" ? questions[0]?.question : undefined) ?? reason,
    proven: [proven, criteria.length],
  };
}

function damagedRow({ name, record }: RunFiles, error: unknown): Row {
  const reason = error instanceof UserError ? `${inFull(error)}; ${error.fix}` : errorText(error);
  const updated = (fs.existsSync(record) ? fs.statSync(record).mtime : new Date()).toISOString();
  const blank = { profile: "", step: null, round: 0, usd: null };
  return { ...blank, run: name, title: name, status: "damaged", reason, proven: [0, 0], updated };
}

export class RunIndex {
  #entries = new Map<string, Entry>();
  #refreshing: Promise<Row[]> | undefined;

  constructor(
    private readonly repo: Repo,
    private readonly tracker: TicketFiles,
  ) {}

  /** Newest first. */
  rows(): Promise<Row[]> {
    return (this.#refreshing ??= this.#refresh().finally(() => (this.#refreshing = undefined)));
  }

  stats(): Stats {
    const entries = this.#readRecords();
    const damaged = entries.filter(({ facts }) => !facts).map(({ row }) => row.run);
    return tally(
      entries.flatMap(({ facts }) => facts ?? []),
      damaged,
    );
  }

  /** The names of the runs of features and their increments. */
  ofFeatures(): string[] {
    return this.#readRecords().flatMap(({ files, ofFeature }) => (ofFeature ? files.name : []));
  }

  async #refresh(): Promise<Row[]> {
    const listing = this.repo.git(["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes"]);
    listing.catch(() => undefined);
    const entries = this.#readRecords().sort((one, other) => (one.row.updated < other.row.updated ? 1 : -1));
    await this.#confirm(
      entries,
      new Map((await listing).split("\n").map((line) => line.split(" ") as [string, string])),
    );
    for (const entry of entries)
      if (entry.atWork && (entry.row.status === "running" || holderOf(entry.files.owner))) await this.#observe(entry);
    return entries.map(({ row }) => row);
  }

  /** Only `observe` calls a run ready, and its word stands only while nothing that it looked at has changed. */
  async #confirm(entries: readonly Entry[], refs: Map<string, string>): Promise<void> {
    const now = Date.now();
    const due: { entry: Entry; ready: Basis; seen: string; rank: number }[] = [];
    let unseen = 0;
    for (const entry of entries) {
      const { ready, row } = entry;
      if (!ready || (ready.seen === undefined && (unseen += 1) > LOOKS)) continue;
      const seen = [...ready.refs.map((ref) => refs.get(ref)), ...ready.paths().map(stampOf)].join();
      const isCurrent = seen === ready.seen;
      if (ready.stacked && row.status === "ready") due.push({ entry, ready, seen, rank: 0 });
      else if (!isCurrent) {
        if (row.status === "ready") entry.row = { ...row, status: "checking" };
        due.push({ entry, ready, seen, rank: entry.row.status === "checking" ? 1 : 2 });
      } else if (row.status !== "merged" && now - ready.at > LOOK_AGAIN) due.push({ entry, ready, seen, rank: 3 });
    }
    due.sort((one, other) => one.rank - other.rank || (one.rank === 3 ? one.ready.at - other.ready.at : 0));
    const limit = LOOKS + due.filter(({ rank }) => rank === 0).length;
    await inPool(due.slice(0, limit), 4, async ({ entry, ready, seen }) => {
      await this.#observe(entry);
      Object.assign(ready, { seen, at: now });
    });
  }

  async #observe(entry: Entry): Promise<void> {
    const { files, row } = entry;
    try {
      entry.row = rowOf(files.name, (await observe(this.repo, this.tracker, files)).status, row.updated);
    } catch (error) {
      entry.row = damagedRow(files, error);
    }
  }

  #readRecords(): Entry[] {
    const entries = new Map<string, Entry>();
    for (const name of listFolder(gantryFolder(this.repo, "runs"))) {
      const known = this.#entries.get(name);
      const files = known?.files ?? runFiles(this.repo, name);
      const stamp = stampOf(files.record);
      if (stamp !== "") entries.set(name, known?.stamp === stamp ? known : this.#read(files, stamp));
    }
    this.#entries = entries;
    return [...entries.values()];
  }

  #read(files: RunFiles, stamp: string): Entry {
    try {
      const { state, last, facts } = readFacts(files.record);
      const row = rowOf(files.name, statusOf(state, { supervisor: null }), last.at);
      const known = { files, stamp, facts, ofFeature: (state.feature ?? state.parent) !== null };
      if (row.status !== "ready") return { ...known, row, atWork: row.status === "interrupted" };
      return { ...known, row: { ...row, status: "checking" }, ready: this.#restsOn(files, state) };
    } catch (error) {
      return { files, stamp, row: damagedRow(files, error) };
    }
  }

  #restsOn(files: RunFiles, state: State): Basis {
    const { branch, baseBranch, config, follows } = state;
    const { source } = state.ticket;
    const bases = [`refs/heads/${baseBranch}`, `refs/remotes/${config.remote.name}/${baseBranch}`];
    let paths: string[] | undefined;
    return {
      refs: [`refs/heads/${branch}`, ...bases, follows?.ref ?? ""],
      paths: () =>
        (paths ??= [
          sightingFile(files),
          ...(source === null ? [] : [path.resolve(repoOfRun(this.repo, files).root, source)]),
        ]),
      stacked:
        state.feature !== null ||
        state.parent !== null ||
        (follows !== null && !/^refs\/(heads|remotes)\//.test(follows.ref)),
      at: 0,
    };
  }
}
