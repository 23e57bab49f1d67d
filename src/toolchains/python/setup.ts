import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { shellWord } from "../../system/text.ts";
import type { Folder } from "../detection.ts";

const section = z.record(z.string(), z.unknown());
const pyprojectSchema = z.object({
  "build-system": section.optional().catch(undefined),
  project: z
    .object({
      dependencies: z.array(z.string()).catch([]),
      dynamic: z.array(z.string()).catch([]),
      "optional-dependencies": section.catch({}),
    })
    .optional()
    .catch(undefined),
  "dependency-groups": section.catch({}),
  tool: z.record(z.string(), section.catch({})).catch({}),
});
export type Pyproject = z.output<typeof pyprojectSchema>;

export const pyprojectOf = (folder: Folder): Pyproject =>
  pyprojectSchema.parse(folder.data("pyproject.toml", parseToml));

const FOR_DEVELOPMENT = /^(?:dev|develop|development|tests?|testing|lint|linting|types|typing|mypy)$/;
const REQUIREMENTS =
  /^(?:(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?|lint))?|requirements\/(?:base|dev|tests?|lint))\.txt$/;

const developmentKeys = (table: unknown): string[] =>
  Object.keys(table ?? {}).filter((key) => FOR_DEVELOPMENT.test(key));
const options = (option: string, values: string[]): string[] => values.flatMap((value) => [option, value]);
const line = (...words: string[]): string => words.map(shellWord).join(" ");

export const hasSrcLayout = (folder: Folder): boolean => folder.files().some((file) => /^src\/.*\.py$/.test(file));

export function requirementFiles(folder: Folder): string[] {
  return folder.files().filter((file) => REQUIREMENTS.test(file) && /^\s*[^#\s]/m.test(folder.text(file)));
}

/** The tools that the checks need and that the install would not bring. */
function undeclared(tools: string[], declarations: unknown[]): string[] {
  const declared = JSON.stringify(declarations);
  return tools.filter((tool) => !new RegExp(`"${tool}(?![\\w-])`).test(declared));
}

function developmentLists({ project, "dependency-groups": groups }: Pyproject): unknown[] {
  const chosen = [project?.["optional-dependencies"] ?? {}, groups].flatMap((table) =>
    developmentKeys(table).map((key) => table[key]),
  );
  return [project?.dependencies, ...chosen];
}

function withUv(folder: Folder, pyproject: Pyproject, tools: string[]): string[] {
  const isLocked = folder.upwards().some((each) => each.tracks("uv.lock"));
  const extras = options("--extra", developmentKeys(pyproject.project?.["optional-dependencies"]));
  const groups = options(
    "--group",
    developmentKeys(pyproject["dependency-groups"]).filter((name) => name !== "dev"),
  );
  const missing = undeclared(tools, [developmentLists(pyproject), pyproject.tool.uv]);
  return [
    line("uv", "sync", ...(isLocked ? ["--frozen"] : []), ...extras, ...groups),
    ...(missing.length > 0 ? [line("uv", "pip", "install", ...missing)] : []),
  ];
}

function withPoetry(pyproject: Pyproject, tools: string[]): string[] {
  const { poetry } = pyproject.tool;
  const extras = options("--extras", developmentKeys(pyproject.project?.["optional-dependencies"] ?? poetry?.extras));
  const groups = options("--with", developmentKeys(poetry?.group));
  const missing = undeclared(tools, [developmentLists(pyproject), poetry]);
  return [
    `POETRY_VIRTUALENVS_IN_PROJECT=true ${line("poetry", "install", ...extras, ...groups)}`,
    ...(missing.length > 0 ? [line(".venv/bin/python", "-m", "pip", "install", ...missing)] : []),
  ];
}

const SRC_ON_PATH = `echo "$PWD/src" > "$(echo .venv/lib/python*/site-packages)/src.pth"`;

function withPip(folder: Folder, pyproject: Pyproject, tools: string[]): string[] {
  const { project } = pyproject;
  const extras = developmentKeys(project?.["optional-dependencies"]);
  const groups = developmentKeys(pyproject["dependency-groups"]);
  const files = requirementFiles(folder);
  const isSrc = hasSrcLayout(folder);
  const declaresDependencies =
    [...(project?.dependencies ?? []), ...extras].length > 0 ||
    project?.dynamic.includes("dependencies") === true ||
    /\binstall_requires\b/.test(folder.text("setup.py") + folder.text("setup.cfg"));
  if (!declaresDependencies && !isSrc && files.length + groups.length === 0) return [];

  // An application with a flat layout and no build backend often cannot be built, so only its dependencies go in.
  const isPackage =
    folder.has("setup.py") || pyproject["build-system"] !== undefined || (project !== undefined && isSrc);
  const itself = isPackage
    ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]
    : [project?.dependencies, ...extras.map((name) => project?.["optional-dependencies"][name])]
        .flat()
        .filter((each) => typeof each === "string");
  const wanted = [...options("-r", files), ...itself, ...options("--group", groups), ...tools];
  return [
    "python3 -m venv .venv",
    // The pip that comes with a new environment may be too old for --group.
    ...(groups.length > 0 ? [".venv/bin/pip install 'pip>=25.1'"] : []),
    ...(wanted.length > 0 ? [line(".venv/bin/pip", "install", ...wanted)] : []),
    ...(isSrc && !isPackage ? [SRC_ON_PATH] : []),
  ];
}

/**
 * The commands that give a work tree a `.venv` of its own. A shared one would import the code of the user's
 * checkout, whatever the work tree holds. None where there is nothing to install.
 */
export function pythonSetup(folder: Folder, pyproject: Pyproject, tools: string[]): { tool: string; steps: string[] } {
  if (folder.has("poetry.lock") || (pyproject.tool.poetry && !folder.has("uv.lock"))) {
    return { tool: "poetry", steps: withPoetry(pyproject, tools) };
  }
  const usesUv = pyproject.tool.uv !== undefined || folder.upwards().some((each) => each.has("uv.lock"));
  if (usesUv && folder.has("pyproject.toml")) return { tool: "uv", steps: withUv(folder, pyproject, tools) };
  return { tool: "pip", steps: withPip(folder, pyproject, tools) };
}
