import fs from "node:fs";
import path from "node:path";
import { gantryFolder, type Repo } from "../../git/repo.ts";
import type { Assignment, JobHost } from "../../ports/fleet.ts";
import type { Attendance, Ending } from "../../ports/remote-runner.ts";
import { errorText } from "../../system/errors.ts";
import { listFolder, readIfThere, writeWhole } from "../../system/files.ts";
import { digest, isSupervisor, JOB_REFS, jobRef, keyIn, SHA256, slug } from "../jobs.ts";
import { toProblem } from "../requests.ts";
import { Transport } from "../transport.ts";
import { attendJob } from "./attend.ts";
import { askToCancel, jobFiles, type Machine, openProject, projectsFolder } from "./job.ts";
import { keysIn, tidy } from "./tidy.ts";

/** A run that has waited this long for a person gives up its work trees, and the services that its setup started. */
const IDLE = 24 * 60 * 60_000;

const exchangeFile = (repo: Repo): string => gantryFolder(repo, "exchange");

/** A worker's jobs, for any number of projects. */
export class FleetHost implements JobHost {
  readonly #projects = new Map<string, Promise<Repo>>();
  readonly #attending = new Set<{ key: string }>();
  readonly #tidying = new Map<string, Promise<void>>();

  constructor(private readonly machine: Machine) {}

  async attend({ id, exchange, patience }: Assignment, attendance: Attendance): Promise<Ending> {
    const entry = { key: keyIn(id) };
    this.#attending.add(entry);
    try {
      await this.#tidying.get(entry.key);
      this.machine.log(`${id}: taken`);
      const ending = await attendJob(
        this.machine,
        await this.#project(exchange, id),
        id,
        { exchange, patience },
        attendance,
      );
      this.machine.log(`${id}: ${ending.problem?.what ?? "ended"}`);
      return ending;
    } catch (error) {
      if (attendance.signal.aborted) throw error;
      return { problem: toProblem(error) };
    } finally {
      this.#attending.delete(entry);
    }
  }

  async cancel({ id, exchange }: Assignment): Promise<void> {
    askToCancel(await this.#project(exchange, id), id);
  }

  async nudge({ id, exchange }: Assignment): Promise<void> {
    const repo = await this.#project(exchange, id);
    await this.#post(repo, exchange).fetch(jobRef(id, "mail"));
    writeWhole(jobFiles(repo, id).nudge, "");
  }

  /** Tidies away the runs that have ended, which shows in their jobs having left the exchange. It never fails. */
  async sweep(): Promise<void> {
    for (const name of listFolder(projectsFolder(this.machine.env)).filter((each) => !each.includes("."))) {
      await this.#sweep(name).catch((error: unknown) =>
        this.machine.log(`${name} was not tidied: ${errorText(error)}`),
      );
    }
  }

  async #sweep(name: string): Promise<void> {
    const repo = await openProject(this.machine.env, name);
    const exchange = readIfThere(exchangeFile(repo));
    const keys = keysIn(repo);
    if (exchange === undefined || keys.length === 0) return;
    const refs = (await this.#post(repo, exchange).list()).filter((ref) => !isSupervisor(ref));
    const open = new Set(refs.map((ref) => keyIn(ref.slice(JOB_REFS.length + 1))));
    for (const key of keys) {
      const isIdle = Date.now() - fs.statSync(gantryFolder(repo, "jobs", key)).mtimeMs > IDLE;
      if ((open.has(key) && !isIdle) || [...this.#attending].some((each) => each.key === key)) continue;
      const tidying = tidy(this.machine, repo, key).finally(() => this.#tidying.delete(key));
      this.#tidying.set(
        key,
        tidying.catch(() => undefined),
      );
      await tidying;
    }
  }

  #post(repo: Repo, url: string): Transport {
    return new Transport(repo, { url, env: this.machine.env }, { patience: 0 });
  }

  #project(exchange: string, id: string): Promise<Repo> {
    const name = `${slug(path.basename(exchange, ".git"))}-${digest(exchange)}${id.endsWith(SHA256) ? SHA256 : ""}`;
    const open = async (): Promise<Repo> => {
      const repo = await openProject(this.machine.env, name);
      writeWhole(exchangeFile(repo), exchange);
      return repo;
    };
    const repo = this.#projects.get(name) ?? open();
    this.#projects.set(name, repo);
    repo.catch(() => this.#projects.delete(name));
    return repo;
  }
}
