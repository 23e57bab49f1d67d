import { withoutBom } from "../system/text.ts";
import { fields, type Git } from "./git.ts";
import { readFiles } from "./trees.ts";

const PLACES =
  /^(?:(?:\.github|\.gitea|\.forgejo|\.azuredevops|\.vsts|docs)\/)?pull_request_template(?:\.md|\.txt)?$|^\.gitlab\/merge_request_templates\/default\.md$/i;

const FOLDERS = [
  ".github/",
  ".gitea/",
  ".forgejo/",
  ".azuredevops/",
  ".vsts/",
  ".gitlab/merge_request_templates/",
  "docs/",
  ".",
];

const LONGEST = 10_000;

/** Less its comments, which speak to whoever fills it in. gantry's own has nothing that its text lacks. */
export async function readTemplate(git: Git, commit: string): Promise<string | undefined> {
  const files = fields(await git(["ls-tree", "-z", "--name-only", "--full-tree", commit, "--", ...FOLDERS]));
  const file = files.find((each) => PLACES.test(each));
  const [text] = file === undefined ? [] : await readFiles(git, commit, [file]);
  if (!text || text.length > LONGEST || (/^Profile:/m.test(text) && /^## Decision log/m.test(text))) return undefined;
  const bare = withoutBom(text)
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n[^]*?\n---\n|<!--[^]*?(?:-->|$)/g, "");
  return (
    bare
      .replace(/^(\s*[-*+] )\[[xX]\]/gm, "$1[ ]")
      .replace(/[ \t]+$/gm, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim() || undefined
  );
}
