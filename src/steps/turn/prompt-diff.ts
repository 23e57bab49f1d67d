// A change as a prompt shows it. Reviewers have no shell to ask git with, but they can read any file.
import pMap from "p-map";
import { withAttribute } from "../../git/attributes.ts";
import { type ChangedFile, changedFiles } from "../../git/changes.ts";
import { patch } from "../../git/trees.ts";
import { generatedBy } from "../../judge/generated.ts";
import { mayBeCode } from "../../judge/weakened/find.ts";
import type { Run } from "../../run/context.ts";
import { PathRules } from "../../scope/rules.ts";
import { fence } from "../../system/fenced.ts";
import { firstOf, plural } from "../../system/text.ts";
import { code } from "../markdown.ts";
import { rulesOf } from "../subject.ts";

const MOST_CHARACTERS = 60_000;
const MOST_NAMED = 100;

interface Part {
  file: ChangedFile;
  text: string;
}

/** The product's code, then tests, then prose. Among equals the short ones first, so that most files fit. */
function byRelevance(parts: readonly Part[], isTest: (path: string) => boolean): Part[] {
  const rank = ({ file: { path, after } }: Part): number => (!after ? 3 : isTest(path) ? 1 : mayBeCode(path) ? 0 : 2);
  return parts.toSorted((one, other) => rank(one) - rank(other) || one.text.length - other.text.length);
}

function missingList(heading: string, files: readonly ChangedFile[]): string[] {
  const named = files.map(
    ({ path, after, lines }) => `${code(path)} (${after ? plural(lines ?? 0, "changed line") : "deleted"})`,
  );
  return files.length === 0 ? [] : [heading, `- ${firstOf(named, MOST_NAMED).join("\n- ")}`];
}

export async function diffForPrompt(run: Run, from: string): Promise<string> {
  const { state, repo } = run;
  const files = await changedFiles(repo.git, from, state.head);
  // The base says what is generated, so that a branch cannot hide a file from its reviewers by marking it.
  const paths = files.map(({ path }) => path);
  const marked = await withAttribute(repo.git, state.base, "linguist-generated", paths);
  const isListed = generatedBy(state.config);
  const generated = files.filter(({ path }) => isListed(path) || marked.has(path));

  const partOf = async (file: ChangedFile): Promise<Part> => ({
    file,
    text: await patch(repo.git, from, state.head, [file.path, file.from ?? []].flat()),
  });
  const written = files.filter((file) => !generated.includes(file));
  const parts = await pMap(written, partOf, { concurrency: 4 });

  let left = MOST_CHARACTERS;
  const shown = byRelevance(parts, PathRules.of(rulesOf(run)).isTest).filter(({ text }) => {
    if (text.length > left) return false;
    left -= text.length;
    return true;
  });
  const tooLong = parts.flatMap((part) => (shown.includes(part) ? [] : part.file));
  return [
    ...(shown.length > 0 ? [fence(shown.map(({ text }) => text).join("\n"), "diff")] : []),
    ...missingList("The diff has no room for these files. Read them in your copy:", tooLong),
    ...missingList("These lock files and generated files have changed too:", generated),
  ].join("\n\n");
}
