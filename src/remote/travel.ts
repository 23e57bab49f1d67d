import fs from "node:fs";
import path from "node:path";
import type { RemoteConfig } from "../config/sections/runner.ts";
import type { Services } from "../run/context.ts";
import { UserError } from "../system/errors.ts";

const LOCAL = "set `runner: {type: local}` for this repository";
const USES = ["-e", "^[^#]*filter=lfs", "-e", "^\\[submodule "];

const bare = (url: string): string => url.replace(/(\.git)?\/?$/, "");

/** Only commits reach another machine. Work on content that is kept beside them would be judged wrongly, or lost. */
export async function refuseWhatCannotTravel(
  { repo, gitSettings }: Pick<Services, "repo" | "gitSettings">,
  config: RemoteConfig,
  commit: string,
): Promise<void> {
  const isRemoteUrl = (url: string): boolean =>
    [...gitSettings].some(([key, value]) => /^remote\..+\.(push)?url$/.test(key) && bare(value) === bare(url));
  if (config.type === "temporal" && isRemoteUrl(config.exchange)) {
    throw new UserError("runner.exchange is one of this repository's remotes", {
      why: "it gets transcripts and rejected work, which may hold secrets",
      fix: "make an empty private repository for it",
    });
  }
  if (fs.existsSync(path.join(repo.gitDir, "shallow")))
    throw new UserError("a shallow clone cannot be sent to a runner", { fix: "run: git fetch --unshallow" });

  const { stdout } = await repo.git.attempt(["grep", "-l", ...USES, commit, "--", ".gitmodules", "*.gitattributes"]);
  const [file] = stdout.toString().split("\n");
  if (!file) return;
  const what = file.endsWith(".gitmodules") ? "submodules" : "Git LFS files";
  throw new UserError(`this repository has ${what}, which are not sent to a runner`, { fix: LOCAL });
}
