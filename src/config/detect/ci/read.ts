import path from "node:path";
import { parse } from "yaml";
import { UserError } from "../../../system/errors.ts";
import type { Folder } from "../../../toolchains/detection.ts";
import { azure } from "./azure.ts";
import { circle } from "./circle.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import type { Job } from "./job.ts";
import { travis } from "./travis.ts";

/** The jobs that judge a pull request. */
export function readJobs(root: Folder): { jobs: Job[]; notes: string[] } {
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
  const jobs = jobsOf(github, gitlab, azure, circle);
  // Projects that left Travis often left its file behind.
  return { jobs: jobs.length > 0 ? jobs : jobsOf(travis), notes };
}
