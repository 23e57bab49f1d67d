import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { UserError } from "../../system/errors.ts";
import { describeIssues, readYaml } from "../document.ts";
import { type Imported, leftOut, settingsOf } from "./imported.ts";

const FILE = ".woostack/config.json";

const EFFECTS = {
  "commit.pre_commit": "ran before each commit; put a formatter in worktree.format, and a check under checks",
  models: "chose the models; set `model` under agents",
  review: "tuned the reviews; see specialists, and .gantry/prompts/review.extra.md",
  status: "said when the board calls a feature stale; gantry's board does not",
  linear: "kept specs and plans in Linear, which gantry does not read",
};
const schema = z.looseObject({ base_branch: z.string().trim().nullish() });

export function importWoostack(root: string): Imported | undefined {
  if (!fs.existsSync(path.join(root, ".woostack"))) return undefined;
  const found =
    "woostack's specs, plans, fixes and memory are read where they are: see gantry board, and gantry docs from-woostack";
  if (!fs.existsSync(path.join(root, FILE))) return { from: [], config: {}, files: {}, notes: [found] };
  // JSON is YAML.
  const parsed = schema.safeParse(readYaml(path.join(root, FILE), FILE) ?? {});
  if (!parsed.success)
    throw new UserError(`${FILE} cannot be imported`, {
      why: describeIssues(parsed.error.issues).join("\n"),
      fix: "correct it, or move it away to start without it",
    });
  const { base_branch: baseBranch, ...rest } = parsed.data;
  const left = settingsOf(rest).map(([key]) => key);
  return {
    from: [FILE],
    config: baseBranch ? { baseBranch } : {},
    files: {},
    notes: [found, ...leftOut(FILE, left, EFFECTS)],
  };
}
