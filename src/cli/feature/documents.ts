// Reading a feature's document, and putting one's own in its place.
import { type DocumentKind, DOCUMENTS } from "../../engine/feature/feature.ts";
import { shownAtGate } from "../../engine/messages.ts";
import { gitFailure } from "../../git/git.ts";
import { openRepo, readBranch, readSettings } from "../../git/repo.ts";
import { readDocument } from "../../operations/features.ts";
import { tell } from "../../operations/steer.ts";
import { commitStore, textIn } from "../../planning/store.ts";
import { findRun } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { featureOf } from "../../steps/feature/documents.ts";
import { commitFiles } from "../../steps/feature/files.ts";
import { UserError } from "../../system/errors.ts";
import { showSent } from "../steer.ts";
import { EXIT, type World } from "../world.ts";

function kindOf(word: string): DocumentKind {
  const kind = DOCUMENTS.find((each) => each === word.toLowerCase());
  if (kind) return kind;
  throw new UserError(`a feature has no document called ${word}`, { fix: `name one of: ${DOCUMENTS.join(", ")}` });
}

export async function show(world: World, name: string, word: string | undefined): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const { state } = readRecord(findRun(repo, name).record);
  const { paths, documents } = featureOf(state);
  const kind =
    word === undefined
      ? (shownAtGate(state)?.document ?? DOCUMENTS.findLast((each) => documents[each]) ?? "design")
      : kindOf(word);
  const text = await textIn(commitStore(repo.git, state.head), paths[kind]);
  if (text === undefined)
    throw new UserError(`the ${kind} has not been written`, {
      fix: `see where the run stands: gantry status ${state.run}`,
    });
  world.terminal.out(text.trimEnd());
  return EXIT.done;
}

export async function submit(world: World, name: string, word: string, file: string): Promise<number> {
  const kind = kindOf(word);
  const text = readDocument(world, file);
  const sent = await tell(
    world,
    name,
    `Your ${kind} is on the feature's branch. It still needs its approval.`,
    async (state, repo) => {
      const files = new Map([[featureOf(state).paths[kind], text]]);
      const branch = await readBranch(repo.git, state.branch);
      if (branch?.checkedOutIn)
        throw new UserError(`${state.branch} is checked out in ${branch.checkedOutIn}`, {
          fix: `commit the ${kind} there, switch away, and run: gantry resume ${state.run}`,
        });
      const commit = await commitFiles(
        { repo, state, gitSettings: await readSettings(repo.git) },
        branch?.commit ?? state.head,
        files,
        `Add a person's ${kind}`,
        "planner",
      );
      const args = ["update-ref", `refs/heads/${state.branch}`, commit, branch?.commit ?? ""];
      const result = await repo.git.attempt(args);
      if (result.code !== 0) throw gitFailure(args, result);
      return { type: "resumed" };
    },
  );
  return showSent(world, sent);
}
