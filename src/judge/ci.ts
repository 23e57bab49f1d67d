// What a CI system says of the pull request that it is building.
import * as z from "zod";
import type { Env } from "../system/env.ts";
import { UserError } from "../system/errors.ts";
import { readJson } from "../system/files.ts";
import type { Proposal } from "./check.ts";

export interface CiPullRequest extends Omit<Proposal, "body"> {
  /** The PR's own head. HEAD may be a merge that the forge made. */
  head?: string;
  base?: string;
  /** Undefined where the system does not give all of it. */
  text?: string;
  draft?: boolean;
}

const side = z.object({ ref: z.string().optional(), sha: z.string().optional() }).optional();
const eventSchema = z.object({
  repository: z.object({ default_branch: z.string().optional() }).nullish(),
  pull_request: z
    .object({
      base: side,
      head: side,
      body: z.string().nullish(),
      draft: z.boolean().nullish(),
      labels: z.array(z.object({ name: z.string() })).nullish(),
      user: z.object({ login: z.string().optional(), type: z.string().optional() }).nullish(),
    })
    .nullish(),
});

/** Gitea and Forgejo use GitHub's variables and its event's shape. */
function actions(env: Env): CiPullRequest | undefined {
  const file = env.GITHUB_EVENT_PATH;
  const parsed = eventSchema.safeParse(file ? readJson(file) : {});
  if (!parsed.success) {
    throw new UserError(`GITHUB_EVENT_PATH names ${file ?? ""}, which holds no event that gantry can read`, {
      fix: "make that file reachable from this step, or unset the variable and give --base and --body",
    });
  }
  const { pull_request: pr, repository } = parsed.data;
  const baseBranch = pr?.base?.ref ?? env.GITHUB_BASE_REF;
  const headBranch = pr?.head?.ref ?? env.GITHUB_HEAD_REF;
  if (!pr) return baseBranch ? { baseBranch, headBranch, labels: [] } : undefined;
  return {
    baseBranch,
    base: pr.base?.sha,
    headBranch,
    head: pr.head?.sha,
    defaultBranch: repository?.default_branch,
    text: pr.body ?? "",
    draft: pr.draft ?? false,
    labels: (pr.labels ?? []).map(({ name }) => name),
    author: pr.user?.login,
    byBot: pr.user?.type === "Bot",
  };
}

function gitlab(env: Env): CiPullRequest | undefined {
  const baseBranch = env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (!baseBranch) return undefined;
  return {
    baseBranch,
    // The two `_SHA` variables of the branches are empty unless the pipeline runs on a merged result.
    base: env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || undefined,
    head: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || undefined,
    headBranch: env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME,
    defaultBranch: env.CI_DEFAULT_BRANCH,
    text:
      env.CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED === "true" ? undefined : (env.CI_MERGE_REQUEST_DESCRIPTION ?? ""),
    draft: env.CI_MERGE_REQUEST_DRAFT === "true",
    labels: env.CI_MERGE_REQUEST_LABELS?.split(",").filter(Boolean) ?? [],
    // No variable names the author. This is whoever started the pipeline.
    author: env.GITLAB_USER_LOGIN,
  };
}

/** No variable has the PR's text or its labels. */
function azure(env: Env): CiPullRequest | undefined {
  const short = (ref: string | undefined): string | undefined => ref?.replace(/^refs\/heads\//, "");
  const baseBranch = short(env.SYSTEM_PULLREQUEST_TARGETBRANCH);
  if (!baseBranch) return undefined;
  const headBranch = short(env.SYSTEM_PULLREQUEST_SOURCEBRANCH);
  return {
    baseBranch,
    headBranch,
    head: env.SYSTEM_PULLREQUEST_SOURCECOMMITID,
    labels: [],
    author: env.BUILD_REQUESTEDFOR,
  };
}

export const pullRequestIn = (env: Env): CiPullRequest | undefined => actions(env) ?? gitlab(env) ?? azure(env);

export const isCi = (env: Env): boolean =>
  [env.CI, env.GITHUB_ACTIONS, env.TF_BUILD].some((value) => !!value && !/^(?:false|0)$/i.test(value));
