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
  return messages.map(({ ruleId, loc, range: [start, end] }) => ({
    rule: ruleId.replace("@secretlint/secretlint-rule-", ""),
    line: loc.start.line,
    start,
    end,
  }));
}
