// What a check is given, and what it answers.
import type { Rules } from "../checks/scope/rules.ts";
import type { Profile } from "../config/profile.ts";
import type { Config } from "../config/schema.ts";
import type { Ticket } from "../engine/ticket.ts";
import type { Proof, ProofVerdict, RuleVerdict } from "../engine/verdict.ts";
import type { Branch } from "./branch.ts";
import type { Page } from "../tickets/page.ts";

/** What is known of the pull request. */
export interface Proposal {
  body?: Page;
  headBranch?: string;
  baseBranch?: string;
  defaultBranch?: string;
  labels: readonly string[];
  author?: string;
  byBot?: boolean;
  /** Its text is not expected to be whole yet. */
  unfinished?: boolean;
}

export interface Subject {
  config: Config;
  /** The profile of the run, or the one that the PR names. */
  profile?: Profile;
  /** The profiles that the repository uses. */
  selected: readonly Profile[];
  paths: Rules;
  pr: Proposal;
  branch?: Branch;
  tickets?: readonly Ticket[];
  /** Files that the user has named, to be judged whole. */
  documents?: readonly { file: string; text: string }[];
  inRun: boolean;
  /** As YYYY-MM-DD, in UTC. */
  today: string;
  /** Runs proofs in clean copies. */
  prove?: (proofs: Proof[]) => Promise<ProofVerdict[]>;
  /** The checkout, and gantry's own files. */
  sources?: { root: string; assets: string };
}

export interface Note {
  message: string;
  file?: string;
  line?: number;
}

export interface Problem extends Note {
  fix: string;
  /** Output of a command. */
  detail?: string;
}

export interface Judgement {
  summary?: string;
  problems?: Problem[];
  /** What passes, and a reviewer should know. */
  notices?: Note[];
  /** Its problems only warn, for this reason. */
  excused?: string;
  /** Why there is nothing to judge. */
  skipped?: string;
  /** An input that it was not given. That fails it wherever it was asked for. */
  lacks?: Problem;
  /** Of K7. */
  size?: { lines: number; limit: number };
}

export interface Check {
  id: string;
  title: string;
  /** Its name under `checks` in the configuration. */
  name?: string;
  /** When a run has it judged. `never`: a run has no need of it, or does its work in another place. */
  stage: "start" | "check" | "deliver" | "never";
  /** `all`: in every profile. `code`: in those that change code. `listed`: in those that list it. */
  profiles: "all" | "code" | "listed";
  /** It only warns, unless `rules.block` lists it. */
  advisory?: boolean;
  /** With `rules.adoption: gantry`, other people's PRs are not held to it. */
  strict?: boolean;
  /** In a run, no agent can mend its failure. */
  takesPerson?: boolean;
  judge(subject: Subject): Judgement | Promise<Judgement>;
}

export interface Result extends Pick<Check, "id" | "title" | "name">, Pick<Judgement, "size"> {
  result: RuleVerdict["result"];
  summary: string;
  problems: Problem[];
  notices: Note[];
}

export const NO_BODY: Judgement = {
  lacks: { message: "The PR's text is not known.", fix: "Save it in a file, and give that with --body." },
};

/** For a check that reads the branch. */
export function onBranch(judge: (subject: Subject, branch: Branch) => Promise<Judgement>): Check["judge"] {
  const lacks = { message: "There is no branch to judge.", fix: "Name the base branch with --base." };
  return (subject) => (subject.branch ? judge(subject, subject.branch) : { lacks });
}

/** The profile that applies, or else all that may. */
export const profilesOf = ({ profile, selected }: Subject): readonly Profile[] => (profile ? [profile] : selected);
