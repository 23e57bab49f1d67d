// The blocks in each agent's instruction file.
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import type { Layout } from "../agents/layout.ts";
import type { Inputs } from "../inputs.ts";
import type { Output } from "../output.ts";
import { MARKER, withoutBlocks } from "../ownership/block.ts";
import { placeOf, readExactly } from "../places.ts";
import { fill } from "../template.ts";
import type { Local } from "./local.ts";

const NAMES = /^(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$/;

export function code(text: string): string {
  const ticks = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return ticks.length > 1 ? `${ticks} ${oneLine(text)} ${ticks}` : `\`${oneLine(text)}\``;
}

const ownText = (root: string, file: string): string => withoutBlocks(readExactly(root, file) ?? "").trim();

/** The file that an instruction file stands for: through a link, a link checked out as text, or an `@` import. */
function home(root: string, name: string, seen: string[] = []): string {
  const file = placeOf(root, name);
  const text = ownText(root, file);
  const imports = /^(?:CLAUDE|GEMINI)\.md$/.test(name)
    ? [...text.matchAll(/^@(\S+)\s*$/gm)].map((each) => each[1] ?? "")
    : [];
  const target = [...(/\s/.test(text) ? [] : [text]), ...imports]
    .filter((each) => !/^[~/@]/.test(each) && NAMES.test(path.posix.basename(each)))
    .map((each) => path.posix.join(path.posix.dirname(file), each))
    .find((each) => !each.startsWith("../") && !seen.includes(each));
  return target === undefined ? file : home(root, target, [...seen, file]);
}

export function instructionOutputs(inputs: Inputs, layouts: readonly Layout[], local: Local): Output[] {
  const { root, config } = inputs;
  const view = {
    setup: config.worktree.setup && code(config.worktree.setup),
    checks: Object.entries(config.checks).map(([name, check]) => ({
      name,
      run: code(typeof check === "string" ? check : check.run),
      cwd: typeof check === "string" || check.cwd === undefined ? "" : ` in ${code(check.cwd)}`,
    })),
    tests: config.paths.tests?.map(code).join(", ") ?? "",
    protected: config.paths.protected.map(code).join(", "),
    strict: config.rules.adoption === "all",
  };
  const pages = new Map([["commands", fill(inputs, "instructions.md.txt", view)], ...local.pages("instructions")]);
  const blocks = [...pages].map(([name, page]) => {
    const component = `instruction.${name}`;
    const text = local.overlaid(component, page);
    if (text.search(MARKER) === -1) return { component, text };
    throw new UserError(`the text of ${component} has one of gantry's markers`, { fix: "remove it in .gantry/local/" });
  });

  const files = [...new Set(layouts.map(({ instructions }) => home(root, instructions)))];
  const outputs = files.flatMap((path) => blocks.map((each): Output => ({ kind: "block", path, ...each })));
  // Some agents read the other file only while their own is missing, so making one must not hide the user's.
  for (const [made, hidden, text] of [
    ["CLAUDE.md", "AGENTS.md", "@AGENTS.md"],
    ["AGENTS.md", "CLAUDE.md", "Read `CLAUDE.md` too: its instructions are for every agent."],
  ] as const) {
    if (
      files.includes(made) &&
      ownText(root, made) === "" &&
      ownText(root, placeOf(root, hidden)) !== "" &&
      home(root, hidden) !== made
    )
      outputs.push({ kind: "block", component: "instruction.link", path: made, text });
  }
  return outputs;
}
