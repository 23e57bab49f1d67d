import type { Right } from "./rights.ts";
import type { Comment, Thread } from "./thread.ts";

export interface Pull {
  number: number;
  url: string;
  /** Less any prefix that stands for a draft. */
  title: string;
  body: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  head: string;
  branch: string;
  baseBranch: string;
  /** Its branch is in another repository, so anybody may have written it. */
  isFork: boolean;
  /** The ref of the base repository from which its head can be fetched. */
  ref: string;
  /** The forge reports a conflict with the base, or demands that the base be merged in. */
  needsBase: boolean;
  /** This forge also says `needsBase` while it is still finding out, as after each push to the base. */
  mayBeChecking?: boolean;
}

export interface Proposal {
  branch: string;
  baseBranch: string;
  title: string;
  body: string;
  /** The forge's own issue, for a forge that links it by a field. */
  issue?: string;
}

export interface Upload {
  name: string;
  type: string;
  bytes: Buffer;
}

/** One CI job or status. */
export interface Check {
  name: string;
  /** `skipped` stands for neutral too, and for a job that is allowed to fail. */
  state: "passed" | "skipped" | "pending" | "failed" | "cancelled" | "approval";
  /** Another attempt has another id. */
  id: string;
  /** It has failed, and CI went on as if it had not. A forge that requires it by name still refuses the merge. */
  isExcused?: boolean;
  /** It is pending, and starts only once the PR is no draft. */
  awaitsReady?: boolean;
  url?: string;
  summary?: string;
  /** Where the forge serves the job's log. */
  log?: () => Promise<string>;
  /** Where the forge can run the job again. */
  rerun?: () => Promise<void>;
}

/** The name of gantry's own commit status. */
export const PROOF_STATUS = "gantry/proof";

export interface ProofStatus {
  state: "passed" | "pending" | "failed";
  summary: string;
  /** The run has stopped, so it will not offer this status again. */
  isLast?: boolean;
}

/** Something said in a review. */
export interface Remark extends Comment {
  file?: string;
  line?: number;
  /** The discussion that it belongs to, where the forge takes replies in it. */
  discussion?: string;
  /** It is its author's standing request for changes. */
  requestsChanges?: boolean;
}

/** A change as CI's path filters see it. */
export interface Touched {
  paths: readonly string[];
  /** The files at the head that match a glob, by path. */
  read(glob: string): Promise<Map<string, string>>;
}

export interface Forge {
  /** The most characters that a PR's body may have. */
  readonly bodyLimit: number;
  /** Who the token belongs to, and whether they may push to the repository. */
  access(): Promise<{ user: string; canPush: boolean | undefined }>;
  /** What a run needs beyond reading PRs and checks. `commit` is any that the repository has. */
  rights(commit: string | undefined): Right[];
  /** The open PR from this branch of the repository that gantry pushes to. */
  findPull(branch: string): Promise<Pull | undefined>;
  pull(number: number): Promise<Pull>;
  /** Opens a draft. Not safe to repeat: look first. */
  openPull(proposal: Proposal): Promise<Pull>;
  editPull(pull: Pull, changes: { title?: string; body?: string; baseBranch?: string }): Promise<void>;
  /** Uploads a picture for the PR's text, and returns its address. */
  attach(pull: Pull, picture: Upload): Promise<string>;
  setDraft(pull: Pull, draft: boolean): Promise<void>;
  thread(number: number): Thread;
  /** Review comments that are not resolved, gantry's replies among them, and standing requests for changes. */
  remarks(number: number): Promise<Remark[]>;
  /** Not safe to repeat: look first. */
  reply(number: number, discussion: string, mark: string, markdown: string): Promise<void>;
  /** The newest attempt of each check on exactly this commit, gantry's status included. With `pull`, its PR's too. */
  checks(commit: string, pull?: Pull): Promise<Check[]>;
  /** The checks that must pass before a merge into this branch, where the forge tells. `*` stands for any text. */
  requiredChecks(branch: string): Promise<string[]>;
  /** False if it is too early, and the status should be offered again. */
  setStatus(pull: Pull, commit: string, status: ProofStatus): Promise<boolean>;
  /** Whether an edit of the PR's text starts CI. */
  runsOnEdit(pull: Pull, change: Touched): Promise<boolean>;
  /** Whether the repository has CI, and its path filters leave this whole change out. */
  leavesOut(pull: Pull, change: Touched): Promise<boolean>;
}
