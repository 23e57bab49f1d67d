import path from "node:path";
import { isFile, readUserText } from "../system/files.ts";

export interface Sources {
  /** The user's checkout. */
  root: string;
  assets: string;
}

const MAX_BYTES = 256 * 1024;
const SKILL_FOLDERS = [".gantry/skills", ".agents/skills", ".claude/skills"];

function read(folder: string, file: string): string | undefined {
  const full = path.resolve(folder, file);
  return isFile(full) ? readUserText(full, file, MAX_BYTES).trim() : undefined;
}

export function readSkill({ root }: Sources, skill: string): string | undefined {
  const text = SKILL_FOLDERS.map((folder) => read(root, `${folder}/${skill}/SKILL.md`)).find(Boolean);
  return text?.replace(/^---\n[\s\S]*?\n---\n/, "").trim();
}

/** `prompt` is a Markdown file in the repository, the name of a built-in prompt, or the text itself. */
export function readPrompt({ root, assets }: Sources, prompt: string): string | undefined {
  if (/^\S+\.md$/.test(prompt)) return read(root, prompt) ?? read(root, `.gantry/prompts/${prompt}`);
  return /^[\w-]+$/.test(prompt) ? read(assets, `prompts/${prompt}.md`) : prompt.trim();
}

/** `.gantry/prompts/<name>.md` replaces a prompt, and `<name>.extra.md` is added to it. */
export function customised({ root }: Sources, name: string, original: string | undefined): string | undefined {
  const text = read(root, `.gantry/prompts/${name}.md`) ?? original;
  return text === undefined
    ? undefined
    : [text, read(root, `.gantry/prompts/${name}.extra.md`)].filter(Boolean).join("\n\n");
}
