// proof: the commands in the PR's proof table, run again. What the table says of them proves nothing.
import type { ProofVerdict } from "../../engine/verdict.ts";
import { oneLine } from "../../system/text.ts";
import { LIMITS } from "../../tickets/limits.ts";
import { NO_BODY, onBranch, profilesOf, type Check, type Problem } from "../check.ts";
import { proofTable, type Claim } from "../text/proof-table.ts";
import { isGantrys } from "../whose.ts";

function problemsOf({ ac, claimed, line, unreadable }: Claim, { result, head, note }: ProofVerdict): Problem[] {
  const row = `${ac}, at line ${line} of the PR's text,`;
  if (unreadable)
    return [{ message: `${row} has no command that can be read.`, fix: "Put it in backticks, or write `none`." }];
  if (result === "failed") {
    const message = `The proof of ${row} fails: ${oneLine(note ?? head?.why ?? "", 400)}`;
    return [{ message, fix: "Make its command pass in a clean checkout of the branch.", detail: head?.output }];
  }
  const isOverstated = claimed === "proven" ? result !== "proven" : claimed === "holds" && result === "judged";
  if (!isOverstated) return [];
  const why = result === "judged" ? "it has no command" : (note ?? "its command also passes without the change");
  return [
    {
      message: `${row} is called ${claimed}, but ${why}.`,
      fix: "Name a test that fails without the change, or correct the table.",
    },
  ];
}

export const proof: Check = {
  id: "proof",
  title: "Proofs",
  stage: "never",
  profiles: "code",
  judge: onBranch(async (subject) => {
    const { pr, prove } = subject;
    if (!pr.body || !prove) return NO_BODY;
    const claims = proofTable(pr.body);
    if (claims.length === 0) {
      if (!(await isGantrys(subject))) return { skipped: "the PR's text has no proof table" };
      return {
        problems: [
          {
            message: "This is a run's PR, and its proof table is gone.",
            fix: "Restore the text that gantry pr prints.",
          },
        ],
      };
    }
    if (claims.length > LIMITS.criteria)
      return { problems: [{ message: `The proof table has over ${LIMITS.criteria} rows.`, fix: "Split the PR." }] };

    // By position, since anybody can give two rows one name.
    const verdicts = await prove(claims.map(({ command, expect }, index) => ({ ac: String(index), command, expect })));
    const rows = claims.flatMap((claim, index) => (verdicts[index] ? [{ claim, verdict: verdicts[index] }] : []));
    const problems = rows.flatMap(({ claim, verdict }) => problemsOf(claim, verdict));
    const mustProve = profilesOf(subject).some(({ requireProven }) => requireProven);
    if (problems.length === 0 && mustProve && !verdicts.some(({ result }) => result === "proven")) {
      const fix = "Name a test that fails without the change. For a refactoring, add the line `Profile: refactor`.";
      problems.push({ message: "No criterion is proven.", fix });
    }
    const notices = rows.flatMap(({ claim, verdict }) =>
      verdict.weak ? [{ message: `${claim.ac} rests on ${verdict.note ?? ""}.` }] : [],
    );
    return { summary: rows.map(({ claim, verdict }) => `${claim.ac} ${verdict.result}`).join(", "), problems, notices };
  }),
};
