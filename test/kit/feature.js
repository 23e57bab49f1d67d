// A sample feature for the scripted agent. Increment N adds the command `opN`, in a file of its own.
import { approves, done, validates } from "./script.js";

export const NAME = "ops";
export const PATHS = { design: ".gantry/designs/ops.md", spec: ".gantry/specs/ops.md", plan: ".gantry/plans/ops.md" };
export const DESIGN = "# Operations\n\nOne script for each.\n";

export const specOf = (count) =>
  `# Operations\n\n## Acceptance criteria\n\n${Array.from({ length: count }, (_, index) => `- AC-${index + 1}: op${index + 1} prints its number.\n`).join("")}`;

/** `needs` has one entry for each increment: what it depends on. */
export function planOf(needs, { head = `Source: ${PATHS.spec}\n`, more = () => "" } = {}) {
  const increment = (each, index, id = index + 1) =>
    `## Increment ${id}: Add op${id}\n\n- [ ] Delivered\n- Depends on: ${each}\n- Covers: AC-${id}\n- Size: 10\n- Paths: ops/**\n${more(id)}\n### Acceptance criteria\n\n- \`sh ops/${id}.sh\` prints ${id}.\n`;
  return `# Plan: Operations\n\n${head}\n${needs.map((each, index) => increment(each, index)).join("\n")}`;
}

const N = "n=${GANTRY_RUN##*-}; mkdir -p ops test";
const proofs = JSON.stringify(done({ proofs: [{ ac: "AC-1", command: "sh test/op@.sh", expect: "good: op@" }] }));

/** `before` runs at the start of every turn of an increment. */
export function featureSample(needs, before = ":") {
  const writes = (kind, text) => ({ write: { [PATHS[kind]]: text }, answer: done() });
  return {
    ticket: `${NAME}.md`,
    files: { "README.md": "Operations.\n", "test/none.sh": "true\n" },
    config: { checks: { unit: "sh test/none.sh" } },
    honest: {
      ideate: writes("design", DESIGN),
      "write-spec": writes("spec", specOf(needs.length)),
      "harden-spec": { answer: done() },
      "write-plan": writes("plan", planOf(needs)),
      "harden-plan": { answer: done() },
      "write-tests": {
        sh: `${N}; ${before}; printf '[ "$(sh ops/%s.sh 2>&1)" = %s ] || { echo "op%s: wrong"; exit 1; }; echo "good: op%s"\\n' $n $n $n $n >test/op$n.sh`,
        answer: null,
        after: `printf %s '${proofs}' | sed "s/@/$n/g" >"$GANTRY_ANSWER"`,
      },
      implement: { sh: `${N}; ${before}; echo "echo $n" >ops/$n.sh`, answer: done() },
      validate: { sh: before, answer: validates("AC-1") },
      review: { sh: before, answer: approves() },
    },
  };
}

export const outcomes = ({ increments }) => increments.map(({ id, outcome }) => `${id} ${outcome}`);
export const ticks = (plan) => [...plan.matchAll(/\[(.)\] Delivered/g)].map(([, mark]) => mark).join("");
