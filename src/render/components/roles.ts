// Roles for a person to use in their own agent session. A run gives its turns their prompts itself.
import { parse } from "yaml";
import * as z from "zod";
import { describeIssues, ONCE } from "../../config/document.ts";
import { errorText, UserError } from "../../system/errors.ts";
import { ROLE_PREFIX, type Layout, type RoleText } from "../agents/layout.ts";
import type { Inputs } from "../inputs.ts";
import { file, type Output } from "../output.ts";
import { scopesOf } from "../scopes.ts";
import { fill } from "../template.ts";
import { code } from "./instructions.ts";
import type { Local } from "./local.ts";

const SCOPE_WORDS = { code: "code, which is all but tests", tests: "tests", "new-tests": "new test files" };

const head = z.strictObject({
  description: z.string().trim().min(1),
  access: z.enum(["read", "run", "write"]).default("read"),
});

function parsed(name: string, page: string): z.output<typeof head> & { body: string } {
  const [, fields = "", body = page] = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)([\s\S]*)$/.exec(page) ?? [];
  const invalid = (why: string): UserError =>
    new UserError(`.gantry/local/roles/${name}.md is not valid`, {
      why,
      fix: "start it with front matter that has `description`, and may have `access: read`, `run` or `write`",
    });
  let value: unknown;
  try {
    value = parse(fields.replaceAll("\u00a0", " "));
  } catch (error) {
    throw invalid(errorText(error));
  }
  const result = head.safeParse(value ?? {}, ONCE);
  if (!result.success) throw invalid(describeIssues(result.error.issues).join("\n"));
  return { ...result.data, body };
}

export function roleOutputs(inputs: Inputs, layouts: readonly Layout[], local: Local): Output[] {
  const own = local.pages("roles");
  const roles = new Map<string, RoleText>();
  for (const [role, { scopes, globs, runs, writes }] of scopesOf(inputs.pipelines)) {
    const { description, body } = parsed(role, own.get(role) ?? fill(inputs, `roles/${role}.md`));
    const may = [...scopes.map((scope) => SCOPE_WORDS[scope]), ...globs.map(code)].join("; ");
    const text = `${body.trim()}\n\n${fill(inputs, "scope.md.txt", { may, role })}`;
    roles.set(role, { name: ROLE_PREFIX + role, description, body: text, runs, writes });
  }
  for (const [name, page] of own) {
    if (roles.has(name)) continue;
    const { description, body, access } = parsed(name, page);
    roles.set(name, { name, description, body, runs: access !== "read", writes: access === "write" });
  }
  return [...roles].flatMap(([name, role]) => {
    const body = local.overlaid(`role.${name}`, role.body);
    return layouts
      .map((layout) => layout.role({ ...role, body }))
      .map(({ path, text }) => file(`role.${name}`, path, text));
  });
}
