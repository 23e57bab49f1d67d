// Most changes to tests add a file, or add tests at the end of one. Seeing that takes no parser.
import type { TestSyntax } from "../../toolchains/syntax/tests.ts";

/** After blank lines and comments, it begins at the margin and does not continue the statement before it. */
const STARTS_AFRESH = /^(?:(?:\/\/.*|#.*)?\r?\n)*(?!(?:else|elif|except|catch|finally)\b)[A-Za-z_@]/;
/** More than every place that gives a name a new meaning. */
const BINDING = /\b(?:function|def|fn|func|class)\b[^(]*|\b\w+(?=\s*[:=](?![=>]))/g;

/** A later definition takes the place of a test, a helper or an assertion of the same name. */
function redefines(before: string, added: string): boolean {
  const bound = new Set(added.match(BINDING)?.flatMap((binding) => binding.split(/\W+/)));
  return bound.size > 0 && (before.match(/\b\w+(?=\s*\()/g) ?? []).some((called) => bound.has(called));
}

/** True only if `after` has every test of `before` as it was, and skips or focuses none of its new ones. */
export function onlyGains({ telltale }: TestSyntax, before: string, after: string): boolean {
  if (!after.startsWith(before)) return false;
  const added = after.slice(before.length);
  if (telltale.test(added)) return false;
  if (before === "") return true;
  // A skip on a condition is honest in a new test, but at a module's end it holds for the old ones too.
  return before.endsWith("\n") && STARTS_AFRESH.test(added) && !/skip/i.test(added) && !redefines(before, added);
}
