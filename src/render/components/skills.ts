import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import type { Layout } from "../agents/layout.ts";
import type { Inputs } from "../inputs.ts";
import type { Output } from "../output.ts";
import type { Local } from "./local.ts";

export function skillOutputs({ assets }: Inputs, layouts: readonly Layout[], local: Local): Output[] {
  const folder = path.join(assets, "skills");
  const builtIn = fs
    .readdirSync(folder)
    .sort()
    .map((skill) => {
      const name = `${skill}/SKILL.md`;
      return { name, text: fs.readFileSync(path.join(folder, name), "utf8"), executable: false };
    });
  const files = new Map([...builtIn, ...local.below("skills")].map((each) => [each.name, each]));
  const homes = [...new Set(layouts.map(({ skills }) => skills))];
  return [...files.values()].flatMap(({ name, text: page, executable }) => {
    const [skill = ""] = name.split("/");
    const main = `${skill}/SKILL.md`;
    if (!files.has(main))
      throw new UserError(`.gantry/local/skills/${name} belongs to no skill`, {
        fix: "keep each skill in a folder of its own, with a file called exactly SKILL.md",
      });
    const component = `skill.${skill}`;
    const text = name === main ? local.overlaid(component, page) : page;
    return homes.map((home): Output => ({ kind: "file", component, path: `${home}/${name}`, text, executable }));
  });
}
