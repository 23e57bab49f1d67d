import path from "node:path";
import { parse } from "yaml";
import { UserError } from "../../../system/errors.ts";
import type { Folder } from "../../../toolchains/detection.ts";
import { COMPOSE_FILE, type Service, serviceOf, servicesInCompose } from "../services.ts";
import { azure } from "./azure.ts";
import { circle } from "./circle.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import type { Job } from "./job.ts";
import { travis } from "./travis.ts";

/** The jobs that judge a pull request, and the services that they or else a Compose file name. */
export function readJobs(root: Folder): { jobs: Job[]; services: Service[]; notes: string[] } {
  const notes: string[] = [];
  function load(file: string): unknown {
    try {
      return root.data(path.posix.join(".", file), (text) => parse(text, { merge: true, logLevel: "error" }));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      notes.push(`${error.message}, so no check comes from it`);
      return {};
    }
  }
  const files = root.files();
  const jobsOf = (...systems: (typeof github)[]): Job[] =>
    systems.flatMap((system) =>
      files.filter((file) => system.files.test(file)).flatMap((file) => system.jobs(load(file), load)),
    );
  const current = jobsOf(github, gitlab, azure, circle);
  // Projects that left Travis often left its file behind.
  const jobs = current.length > 0 ? current : jobsOf(travis);
  const inCi = jobs.flatMap(({ services }) => services.map(serviceOf));
  const compose = files.find((file) => COMPOSE_FILE.test(file));
  return { jobs, services: inCi.length > 0 || compose === undefined ? inCi : servicesInCompose(load(compose)), notes };
}
