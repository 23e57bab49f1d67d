// The part of `config` that holds the rendered files to the manifest and the configuration.
import fs from "node:fs";
import path from "node:path";
import type { Sources } from "../../config/prompts.ts";
import type { Problem } from "../check.ts";

export const isRendered = ({ root }: Sources): boolean => fs.existsSync(path.join(root, ".gantry/manifest.yaml"));

export async function renderedProblems(sources: Sources): Promise<Problem[]> {
  const { differences } = await import("../../render/drift.ts");
  return (await differences(sources)).map(({ file, drift }) =>
    drift === undefined
      ? { file, message: "It is out of date.", fix: "Run gantry render, and commit the result." }
      : { file, message: `Drift: ${drift}.`, fix: "Move the edit to .gantry/local/, then run gantry render --force." },
  );
}
