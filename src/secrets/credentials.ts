const LOGIN_IN_URL = /:\/\/[^/\s:]*:([^/\s@]*)@([^/\s:?#"'`]*)/;
/** Names that are reserved for examples, and those of this machine. */
const NO_REAL_HOST = /(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid|localhost)$|^127\.|^\[$/i;
const NO_REAL_PASSWORD =
  /^(?:my[-_]?|the[-_]?|some[-_]?)?(?:p|pw|pwd|pass(?:wd|word)?|secret|token|test|foo|bar|baz|x+|\*+|changeme|hunter|postgres|root|admin|guest)\d{0,4}$|[$<{]/i;

/** A password that looks generated counts even for a host of examples, since it may be in use elsewhere. */
function isPlaceholderUrl(found: string): boolean {
  const [, password, host = ""] = LOGIN_IN_URL.exec(found) ?? [];
  return (
    password !== undefined && (NO_REAL_PASSWORD.test(password) || (NO_REAL_HOST.test(host) && password.length < 16))
  );
}

/** Where `text` holds something that looks like a credential. `start` and `end` are offsets into `text`. */
export async function findSecrets(
  text: string,
  path: string,
): Promise<{ rule: string; line: number; start: number; end: number }[]> {
  const [{ lintSource }, { rules }, { secretLintProfiler }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
    import("@secretlint/profiler"),
  ]);
  // secretlint 11 always profiles itself and searches all earlier marks for each new one: 500 files took seconds.
  secretLintProfiler.mark = () => undefined;
  const { messages } = await lintSource({
    source: { content: text, filePath: path, contentType: "text" },
    options: {
      config: {
        // Whoever leaks a secret could also write the comment that hides it.
        rules: rules
          .filter((rule) => !rule.meta.id.endsWith("filter-comments"))
          .map((rule) => ({ id: rule.meta.id, rule })),
      },
    },
  });
  const real = messages.filter(({ range: [start, end] }) => !isPlaceholderUrl(text.slice(start, end)));
  return real.map(({ ruleId, loc, range: [start, end] }) => ({
    rule: ruleId.replace("@secretlint/secretlint-rule-", ""),
    line: loc.start.line,
    start,
    end,
  }));
}
