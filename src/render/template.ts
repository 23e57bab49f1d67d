import fs from "node:fs";
import path from "node:path";
import Mustache from "mustache";
import type { Sources } from "../config/prompts.ts";

/** A template of `assets/render`. Its tags are `<% %>`, since workflows have their own use for braces. */
export function fill({ assets }: Pick<Sources, "assets">, name: string, view: object = {}): string {
  const template = fs.readFileSync(path.join(assets, "render", name), "utf8");
  return Mustache.render(template, view, undefined, { escape: String, tags: ["<%", "%>"] });
}
