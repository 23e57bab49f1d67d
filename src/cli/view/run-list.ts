// Every run as a row: its summary, with what only the world can say.
import path from "node:path";
import pMap from "p-map";
import { listRefs, type Repo } from "../../git/repo.ts";
import { sightingFile } from "../../run/cached-pr-status.ts";
import { repoOfRun, runFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import { holderOf } from "../../system/lock.ts";
import type { World } from "../world.ts";
import type { Row, RunList } from "./api.ts";
import { type Basis, damagedRow, rowOf, stampOf, type Summaries, type Summary } from "./summaries.ts";

/** Runs that ended ready are looked at so many for each request, since each takes a git process. */
const LOOKS = 12;
const LOOK_AGAIN = 30_000;
/** A long list is shown first and confirmed afterwards. */
const LONG = 100;
const FIRST_PATIENCE = 60;
const PATIENCE = 400;

/** What `observe` said of a run, and how the things that it rests on stood then. */
interface Look {
  row: Row;
  paths: string[];
  seen: string;
  at: number;
}

type Rows = Omit<RunList, "repository">;

export class RunRows {
  readonly #looks = new WeakMap<Summary, Look>();
  #refreshing: Promise<Rows> | undefined;
  #isFirst = true;

  constructor(
    private readonly world: World,
    private readonly repo: Repo,
    private readonly summaries: Summaries,
  ) {}

  /** Newest first. */
  list(): Promise<Rows> {
    return (this.#refreshing ??= this.#refresh().finally(() => (this.#refreshing = undefined)));
  }

  async #refresh(): Promise<Rows> {
    const { summaries, unread } = this.summaries.read(this.#isFirst ? FIRST_PATIENCE : PATIENCE);
    summaries.sort((one, other) => (one.row.updated < other.row.updated ? 1 : -1));
    const isHurried = unread > 0 || (this.#isFirst && summaries.length > LONG);
    this.#isFirst = false;

    const seen = isHurried ? new Map<Summary, Row>() : await this.#confirm(summaries);
    for (const summary of summaries) {
      if (summary.row.status !== "interrupted") continue;
      // A supervisor is at work on it, or has ended it since the record was read.
      const { owner, record } = runFiles(this.repo, summary.row.run);
      if (holderOf(owner) ?? stampOf(record) !== summary.stamp) seen.set(summary, await this.#observe(summary));
    }
    return { rows: summaries.map((summary) => seen.get(summary) ?? summary.row), unread };
  }

  /** Only `observe` calls a run ready, and its word stands only while nothing that it looked at has changed. */
  async #confirm(summaries: readonly Summary[]): Promise<Map<Summary, Row>> {
    const rows = new Map<Summary, Row>();
    if (!summaries.some(({ basis }) => basis)) return rows;
    const refs = await listRefs(this.repo.git, "refs/heads", "refs/remotes");

    const now = Date.now();
    type Due = Omit<Look, "row"> & { summary: Summary };
    const always: Due[] = [];
    const unknown: Due[] = [];
    const outdated: Due[] = [];
    for (const summary of summaries) {
      const { basis } = summary;
      const look = this.#looks.get(summary);
      if (!basis || (!look && unknown.length >= LOOKS)) continue;
      const paths = look?.paths ?? this.#pathsOf(summary.row.run, basis);
      const seen = [...basis.refs.map((ref) => refs[ref]), ...paths.map(stampOf)].join();
      const due = { summary, paths, seen, at: look?.at ?? 0 };
      if (look?.row.status === "ready" && basis.open) always.push(due);
      else if (!look || (look.row.status === "ready" && look.seen !== seen)) unknown.push(due);
      else {
        rows.set(summary, look.row);
        if (look.seen !== seen) outdated.push({ ...due, at: look.row.status === "merged" ? due.at : 0 });
        else if (look.row.status !== "merged" && now - look.at > LOOK_AGAIN) outdated.push(due);
      }
    }
    outdated.sort((one, other) => one.at - other.at);
    const due = [...always, ...[...unknown, ...outdated].slice(0, LOOKS)];
    await pMap(
      due,
      async ({ summary, paths, seen }) => {
        const row = await this.#observe(summary);
        this.#looks.set(summary, { row, paths, seen, at: now });
        rows.set(summary, row);
      },
      { concurrency: 4 },
    );
    return rows;
  }

  #pathsOf(run: string, { ticket, increments }: Basis): string[] {
    const files = runFiles(this.repo, run);
    return [
      sightingFile(files),
      ...increments.map((name) => files.incrementRecord(name)),
      ...(ticket === null ? [] : [path.resolve(repoOfRun(this.repo, files).root, ticket)]),
    ];
  }

  async #observe({ row: { run, updated } }: Summary): Promise<Row> {
    const files = runFiles(this.repo, run);
    try {
      const seen = await observe(this.repo, this.world.ports.tracker, files);
      const row = rowOf(run, seen, updated);
      if (row.status !== "ready") return row;
      return { ...row, reason: null, warnings: (await import("./report.ts")).warningsOf(this.world.assets, seen) };
    } catch (error) {
      return damagedRow(files, error);
    }
  }
}
