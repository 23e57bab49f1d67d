// The user's git settings may hold tokens, in headers, addresses and helpers. A confined git gets a few others.
import { fields } from "../../git/git.ts";
import { inHome } from "../../system/env.ts";
import { remembered, type Workspace } from "../workspace.ts";

const HARMLESS = String.raw`^(user\.(name|email)|init\.defaultbranch|core\.excludesfile|http\.sslca(info|path))$`;

/** The text of a settings file, and the files that it names. */
export function gitSettings(workspace: Workspace): Promise<{ text: string; files: string[] }> {
  return remembered(workspace, "git settings", async () => {
    const { stdout } = await workspace.repo.git.attempt(["config", "-z", "--get-regexp", HARMLESS]);
    const entries = fields(stdout.toString()).map((entry) => {
      const [key = "", value = ""] = entry.split("\n");
      return { key, value: value.replace(/^~(?=\/)/, () => inHome(workspace.env)) };
    });
    const lines = entries.map(
      ({ key, value }) => `[${key.replace(".", "]\n\t")} = "${value.replace(/["\\]/g, "\\$&")}"\n`,
    );
    return { text: lines.join(""), files: entries.map(({ value }) => value).filter((value) => value.startsWith("/")) };
  });
}
