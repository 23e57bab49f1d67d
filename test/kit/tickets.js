// A sample with several tickets, each of which adds its own files.
import { approves, done, quote, validates } from "./script.js";

/** `b` and `d` are each good alone, and take the same port. */
export const FIVE = { a: {}, b: { "ports/b": "80\n" }, c: {}, d: { "ports/d": "80\n" }, e: {} };

export const PORTS_CHECK = `for port in $(cat ports/* | sort | uniq -d); do echo "port $port is taken twice"; exit 1; done`;

/** `parts` maps a ticket's name to the further files that its developer writes. */
export function ticketsSample(parts) {
  const names = Object.keys(parts);
  const writes = names.flatMap((name) =>
    Object.entries(parts[name]).map(
      ([file, text]) => `[ $GANTRY_RUN != ${name} ] || printf %s ${quote(text)} >${file}`,
    ),
  );
  const ticket = (name) => [
    `tickets/${name}.md`,
    `# Add ${name}\n\n## Acceptance criteria\n\n- ${name}.txt is there.\n`,
  ];
  const proofs = [{ ac: "AC-1", command: "sh test/RUN.sh" }];
  return {
    ticket: `tickets/${names[0]}.md`,
    files: { "ports/base": "22\n", ...Object.fromEntries(names.map(ticket)) },
    config: { profile: "auto", checks: { ports: PORTS_CHECK }, strength: { faults: 0 }, limits: { parallel: 6 } },
    honest: {
      "write-tests": {
        sh: `mkdir -p test; echo "grep -qx $GANTRY_RUN $GANTRY_RUN.txt" >test/$GANTRY_RUN.sh`,
        answer: done({ proofs }),
        after: `sed "s/RUN/$GANTRY_RUN/" "$GANTRY_ANSWER" >"$GANTRY_ANSWER.new"; mv "$GANTRY_ANSWER.new" "$GANTRY_ANSWER"`,
      },
      implement: { sh: [`echo $GANTRY_RUN >$GANTRY_RUN.txt`, ...writes].join("\n"), answer: done() },
      validate: { answer: validates("AC-1") },
      review: { answer: approves() },
    },
  };
}
