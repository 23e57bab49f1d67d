import path from "node:path";
import type { NewFinding, TurnReport } from "../../engine/events.ts";
import { sendsBack } from "../../engine/findings.ts";
import { type AgentStep, edgeFor, isReview, movesOn, stepOf, writesCode, writesTests } from "../../engine/pipeline.ts";
import { isRequest } from "../../engine/requests.ts";
import type { State } from "../../engine/state.ts";
import { TESTS_AT_FAULT } from "../../engine/validate.ts";
import { readTexts } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { pathKind } from "../../scope/rules.ts";
import { isInside } from "../../system/files.ts";
import { clip } from "../../system/text.ts";
import { keepEvidence } from "../../workspace/evidence.ts";
import { rulesOf } from "../subject.ts";
import { type Claim, Malformed } from "./answer.ts";
import type { TurnAtWork } from "./at-work.ts";
import { evidenceIn, jobFolders } from "./files.ts";
import type { ReportedFinding } from "./handoffs.ts";

/** Paths from the repository's root, each of which exists on the head or was deleted by the change. */
async function located(run: Run, folder: string, findings: readonly ReportedFinding[]): Promise<NewFinding[]> {
  const { head, base } = run.state;
  const kindOf = pathKind(rulesOf(run));
  return Promise.all(
    findings.map(async ({ severity: said, summary, file: given, line, test, sibling }): Promise<NewFinding> => {
      const severity = sibling && said === "minor" ? "major" : said;
      const finding: NewFinding = { severity, summary, area: "code", test, kind: sibling ? "unmet" : undefined };
      if (!given) return finding;
      const full = path.resolve(folder, given);
      const file = path.relative(folder, full);
      const names = isInside(folder, full) && !file.includes("\0") ? [`${head}:${file}`, `${base}:${file}`] : [];
      const [onHead, onBase] = await readTexts(run.repo.git, names);
      const text = onHead ?? onBase;
      if (typeof text !== "string")
        throw new Malformed(`a finding names ${given}, which is no file of this change or its base`);
      const lines = text.replace(/\n$/, "").split("\n").length;
      if (line !== undefined && (line < 1 || (text !== "" && line > lines))) {
        throw new Malformed(`a finding names line ${line} of ${file}, whose last line is ${lines}`);
      }
      return { ...finding, file, line, area: kindOf(file) === "test" ? "tests" : "code" };
    }),
  );
}

function unmetCriteria({ ticket, proofs }: State, { validation }: Claim): NewFinding[] {
  if (!validation) return [];
  return ticket.criteria.flatMap((criterion): NewFinding[] => {
    const { id } = criterion;
    const entries = validation.filter(({ ac }) => ac === id);
    const mayGoUntried = isRequest(criterion) || proofs.some((proof) => proof.ac === id && proof.deferred);
    const unmet = entries.find(({ result }) => result === "failed" || (result === "not_verified" && !mayGoUntried));
    if (!unmet && (entries.length > 0 || mayGoUntried)) return [];
    const summary = unmet
      ? `${id} ${unmet.result === "failed" ? "failed" : "could not be verified"} when the tester tried it. ${unmet.evidence}`
      : `The tester gave no result for ${id}.`;
    return [
      {
        severity: "blocking",
        area: "code",
        summary: summary.trim(),
        ac: id,
        saidOnce: unmet?.result !== "failed" || undefined,
      },
    ];
  });
}

/** The verdict follows from the findings, whatever the agent called it. */
export function outcomeOf(step: AgentStep, findings: readonly NewFinding[]): string {
  const objections = findings.filter(sendsBack);
  const forTester = objections.some(({ area }) => area === "tests") && edgeFor(step, TESTS_AT_FAULT) !== undefined;
  return objections.length === 0 ? "approved" : forTester ? TESTS_AT_FAULT : "changes_requested";
}

async function judgement(at: TurnAtWork, claim: Claim): Promise<TurnReport> {
  const { run, step, turn, copy } = at;
  // A test that it has just written is in no commit yet.
  const isOwn = ({ file = "" }: ReportedFinding): boolean =>
    claim.tests?.some(({ files }) => files.includes(file)) ?? false;
  const reported = (claim.findings ?? []).map((each) =>
    isOwn(each) ? { ...each, file: undefined, test: each.file } : each,
  );
  const findings = [...(await located(run, copy.folder, reported)), ...unmetCriteria(run.state, claim)];
  // A wrong patch is its own reason, if the tests turn out to pass it.
  if (claim.outcome !== "approved" && findings.length === 0 && !claim.wrongPatches?.length) {
    findings.push({
      severity: "major",
      area: "code",
      summary: claim.summary || "Changes were requested, with no reason given.",
    });
  }
  const probes = claim.probes && (await (await import("./probes.ts")).probesOf(at, claim.probes));
  const wrongPatches = claim.wrongPatches?.map((patch) => ({ ...patch, result: "undecided" as const }));
  const evidence = jobFolders(run.files, turn.turn).flatMap(
    (folder) => keepEvidence(run.workspace, evidenceIn(folder)) ?? [],
  );
  return {
    ...claim,
    outcome: outcomeOf(step, findings),
    findings,
    wrongPatches,
    probes,
    evidence: evidence.length > 0 ? evidence : undefined,
  };
}

/** What gantry makes of an agent's claim. */
export async function toTurnReport(at: TurnAtWork, claim: Claim): Promise<TurnReport> {
  const { run, step } = at;
  if ([...(claim.proofs ?? []), ...(claim.tests ?? [])].some(({ command }) => run.secrets.occurIn(command ?? ""))) {
    throw new Malformed("a proof's command holds the value of a secret; use its variable");
  }
  if (isReview(step)) return judgement(at, claim);
  if (movesOn(step, claim.outcome))
    return { ...claim, findings: undefined, wrongPatches: undefined, probes: undefined };

  // Whoever gets the work back must learn why.
  const { pipeline } = run.state;
  const to = edgeFor(step, claim.outcome)?.to ?? "blocked";
  const target = to === "blocked" ? undefined : stepOf(pipeline, to);
  const finding: NewFinding = {
    severity: "blocking",
    area: target && writesTests(target) && !writesCode(target) ? "tests" : "code",
    summary: `The ${step.role} answered ${claim.outcome}. ${claim.summary}`.trim(),
    detail: claim.data === undefined ? undefined : clip(JSON.stringify(claim.data, null, 2), 8000),
  };
  return { ...claim, findings: [finding], wrongPatches: undefined, probes: undefined };
}
