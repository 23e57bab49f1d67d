// Events in words, for the progress lines and for `gantry record`.
import type { Event, NewFinding, ProgramEnded, TurnResult } from "../engine/events.ts";
import { seatOf } from "../engine/pipeline.ts";
import { SIDE_EFFECTS } from "../engine/side-effects.ts";
import { oneLine, plural } from "../system/text.ts";

const brief = (text: string): string => oneLine(text, 240);
const short = (commit: string): string => commit.slice(0, 10);
const findingLines = (findings: readonly NewFinding[] = []): string[] =>
  findings
    .slice(0, 10)
    .map(({ severity, summary }) => `  ${severity === "blocking" ? "" : `${severity}: `}${brief(summary)}`);

function turnEnd(seat: string, result: TurnResult): string[] {
  switch (result.kind) {
    case "answered": {
      const { outcome, summary, findings } = result.account;
      return [`${seat}: ${outcome}. ${brief(summary)}`.trim(), ...findingLines(findings)];
    }
    case "asked":
      return [`${seat} asks: ${brief(result.question)}`];
    case "rejected":
      return [`${seat}: ${result.held ? "held" : "rejected"} for changing ${brief(result.paths.join(", "))}`];
    case "rate-limited":
      return [
        `${seat}: rate limited until ${new Date(result.until).toISOString()}${result.said ? `: ${brief(result.said)}` : ""}`,
      ];
    case "lost":
      return [`${seat}: ${result.loginRenewed ? "starts again, since its login was renewed" : "ended with no answer"}`];
    case "blocked":
    case "crashed":
    case "unusable":
      return [`${seat}: ${result.kind === "crashed" ? "crashed" : "blocked"}: ${brief(result.reason)}`];
  }
}

function programEnd({ step, outcome, verdict, findings, ci, pr }: ProgramEnded): string[] {
  const results = [
    ...(verdict?.proofs ?? []).map(({ ac, result }) => `${ac} ${result}`),
    ...(verdict?.checks ?? []).map(({ name, result }) => `${name} ${result}`),
    ...(verdict?.rules ?? []).flatMap(({ title, result }) =>
      /failed|warned/.test(result) ? [`${title.toLowerCase()} ${result}`] : [],
    ),
    ...(ci ? [`CI ${ci.result}`] : []),
    ...(pr?.url ? [pr.url] : []),
  ];
  return [`${step}: ${outcome}${results.length > 0 ? ` (${results.join(", ")})` : ""}`, ...findingLines(findings)];
}

/** Tells one run's events in order. It remembers whose turn each number was. */
export class Narrator {
  readonly #seats = new Map<number, string>();
  readonly #children = new Map<string, string>();
  #round = 0;

  seatOfTurn(turn: number): string {
    return this.#seats.get(turn) ?? `turn ${turn}`;
  }

  /** With `all`, also the events that say little by themselves. */
  tell(event: Event, all = false): string[] {
    switch (event.type) {
      case "started":
        return [
          `started on ${event.branch} from ${event.baseBranch} (${short(event.base)}), with the profile ${event.pipeline.name}`,
        ];
      case "entered": {
        const isNewRound = event.round > this.#round;
        this.#round = event.round;
        if (event.startsOver) return [`back to ${event.step}, where the stronger agent starts again`];
        if (isNewRound) return [`round ${event.round}: back to ${event.step}`];
        if (event.because === SIDE_EFFECTS) return [`back to ${event.step}, for ${event.because}`];
        return all ? [`entered ${event.step} (${event.because})`] : [];
      }
      case "skipped":
        return [`${event.step}: skipped, since ${event.because}`];
      case "turn-started": {
        const { turn, step, focus, role, agent, attempt } = event;
        this.#seats.set(turn, seatOf(step, focus));
        if (event.takes) return [`${seatOf(step, focus)}: gantry takes the work that was held`];
        const who = [agent.harness, agent.model].filter(Boolean).join("/");
        return [`${seatOf(step, focus)}: the ${role} (${who}) starts${attempt > 1 ? `, attempt ${attempt}` : ""}`];
      }
      case "turn-ended":
        return turnEnd(this.seatOfTurn(event.turn), event.result);
      case "program-ended":
        return programEnd(event);
      case "synced":
        return all ? [event.tip === null ? "no branch yet" : `the branch is at ${short(event.tip)}`] : [];
      case "waited":
        return ["the rate limit has reset"];
      case "head-moved":
        return [`somebody else has committed; the head is now ${short(event.head)}`];
      case "retrieved":
        return ["taken up from the remote's record"];
      case "base-merged":
        return [`merged the newer base ${short(event.merged.base)}`];
      case "documents-read":
        return all
          ? [`read the ${Object.keys(event.documents).join(", ") || "branch, which has no document yet"}`]
          : [];
      case "children-changed": {
        const news = event.children.filter(({ id, outcome }) => this.#children.get(id) !== outcome);
        for (const { id, outcome } of news) this.#children.set(id, outcome);
        const top = event.top ? [`all proofs pass together at ${short(event.top.head)}`] : [];
        return [
          ...news.map(({ id, title, outcome, run }) => `increment ${id} (${run ?? brief(title)}): ${outcome}`),
          ...top,
        ];
      }
      case "rebased":
        return [`it takes in ${event.baseBranch} as that is now`];
      case "base-moved":
        return ["the base has moved since the verdict"];
      case "base-tried":
        return [`it also passes merged with the newer base ${short(event.base)}, so there is nothing to push`];
      case "child-ended":
        return all ? ["one of its increments has stopped or gone on"] : [];
      case "comments-read":
        return [`read ${plural(event.comments.length, "comment")} by maintainers on the ticket`];
      case "ticket-changed":
        return [`the ticket was edited, and has ${plural(event.ticket.criteria.length, "criterion", "criteria")}`];
      case "stopped":
        return all ? [`${event.status}${event.reason === null ? "" : `: ${brief(event.reason)}`}`] : [];
      case "answered":
        return [`${event.by ?? "a person"} answered ${event.question}: ${brief(event.answer)}`];
      case "steered":
        return [`${event.by ?? "a person"} told the ${event.role}: ${brief(event.text)}`];
      case "rejected":
        return [`a person rejected it: ${brief(event.text)}`];
      case "revised":
        return [
          `a person revised it: ${brief([event.text, ...(event.feedback ?? []).map(({ text }) => text)].join(" "))}`,
        ];
      case "agent-set":
        return [
          `a person set the ${event.role}'s agent to ${[event.agent.harness, event.agent.model].filter(Boolean).join("/")}`,
        ];
      case "host-allowed":
        return [`a person allowed the host ${brief(event.host)}`];
      case "check-skipped":
        return [`a person said to go on without the check ${brief(event.name)}`];
      case "path-allowed":
        return [`a person allowed ${event.path}`];
      case "round-allowed":
        return [`${event.by ?? "a person"} allowed one more round`];
      case "config-reloaded":
        return ["a person reloaded the configuration"];
      case "approved":
        if (event.unattended) return ["no person saw the gate: this unattended run passed it"];
        return [`a person approved it${event.note === undefined ? "" : `, with the note: ${brief(event.note)}`}`];
      case "cancelled":
        return [event.because === undefined ? "a person cancelled it" : `cancelled: ${brief(event.because)}`];
      // A feature also resumes its increments, and the record does not say who did.
      case "resumed":
        return ["it was resumed"];
      case "paused":
      case "retried":
        return [`a person ${event.type} it`];
    }
  }
}
