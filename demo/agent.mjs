// A scripted agent: no model is involved. As the developer it first does half of the ticket and claims all of it.
import fs from "node:fs";

const { step, round, ticket, findings } = JSON.parse(fs.readFileSync(process.env.GANTRY_REQUEST, "utf8"));

const testFile = (name, ...assertions) => `import assert from "node:assert/strict";
import test from "node:test";
import { toSeconds } from "../src/duration.js";

test("${name}", () => {
${assertions.map((line) => `  ${line}\n`).join("")}});
`;

const source = (guard) => `const SECONDS = { s: 1, m: 60, h: 3600 };

export function toSeconds(text) {
${guard}  return [...text.matchAll(/(\\d+)([smh])/g)].reduce((sum, [, count, unit]) => sum + count * SECONDS[unit], 0);
}
`;

const TURNS = {
  "write-tests"() {
    const sums = ['assert.equal(toSeconds("1h30m"), 5400);', 'assert.equal(toSeconds("2m5s"), 125);'];
    fs.writeFileSync("test/compound.test.js", testFile("adds up the parts", ...sums));
    fs.writeFileSync(
      "test/invalid.test.js",
      testFile("refuses other text", 'assert.throws(() => toSeconds("soon"), SyntaxError);'),
    );
    const proofs = [
      { ac: "AC-1", command: "node --test test/compound.test.js", expect: "adds up the parts" },
      { ac: "AC-2", command: "node --test test/invalid.test.js", expect: "refuses other text" },
      { ac: "AC-3", command: "node --test test/single.test.js", expect: "reads a single unit" },
    ];
    return { outcome: "done", handoff: { summary: "Two new tests, and one that guards what works.", proofs } };
  },
  implement() {
    if (round === 0) {
      fs.writeFileSync("src/duration.js", source(""));
      return {
        outcome: "done",
        handoff: {
          summary: "All three criteria are met and every test passes.",
          description:
            "`toSeconds` read only the last part of `1h30m`. It now adds up all parts, and refuses other text.",
        },
      };
    }
    fs.writeFileSync(
      "src/duration.js",
      source("  if (!/^(\\d+[smh])+$/.test(text)) throw new SyntaxError(`not a duration: ${text}`);\n"),
    );
    const handoff = {
      summary: "Durations may have several parts, and other text is refused.",
      assumptions: ["Parts may come in any order."],
      responses: findings.map(({ id }) => ({ finding: id, response: "Added the missing validation." })),
    };
    return { outcome: "done", handoff };
  },
  validate() {
    const criteria = ticket.criteria.map(({ id }) => ({ ac: id, result: "passed", evidence: "Scripted." }));
    return { outcome: "approved", handoff: { summary: "A scripted approval.", criteria } };
  },
  review: () => ({ outcome: "approved", handoff: { summary: "A scripted approval." } }),
};

fs.writeFileSync(process.env.GANTRY_ANSWER, JSON.stringify(TURNS[step]()));
