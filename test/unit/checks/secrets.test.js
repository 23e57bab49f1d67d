import { expect, test } from "vitest";
import { findSecrets } from "../../../src/secrets/credentials.ts";

const token = ["ghp", "Zk3vB8nQ1xT6mW9cR2yL5dH7jF4sA0pEu6Gi"].join("_");

test("a token is located and not returned", async () => {
  const text = `const a = 1;\nconst token = "${token}";\n`;
  const found = await findSecrets(text, "src/client.js");
  expect(found).toMatchObject([{ rule: "github", line: 2 }]);
  expect(text.slice(found[0].start, found[0].end)).toBe(token);
  expect(JSON.stringify(found)).not.toContain(token);
});

test.each([`// secretlint-disable\n${token}\n`, `${token} // secretlint-disable-line\n`])(
  "a comment does not switch the search off: %#",
  async (text) => expect(await findSecrets(text, "a.js")).toHaveLength(1),
);

test("ordinary code holds none", async () => {
  expect(await findSecrets("const token = process.env.GITHUB_TOKEN;\n", "a.js")).toEqual([]);
});
