// What a run needs of a person, and what a person can tell it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action, Help, RunDetail } from "../../src/cli/view/api.ts";
import type { Remedy } from "../../src/system/remedy.ts";
import { capital } from "../lib/words.ts";
import { toneOf } from "../parts/badge.tsx";
import { Said } from "../parts/layout.tsx";
import { Gate } from "./gate.tsx";
import { Compose, type Sender } from "./send.tsx";

interface Props {
  run: RunDetail;
  sender: Sender;
}

export const isOver = ({ status }: RunDetail): boolean => ["ready", "merged", "cancelled"].includes(status.status);

function labelFor(help: Help): string {
  if (help.type === "check-skipped") return `Go on without ${help.name}`;
  return `Allow ${help.type === "path-allowed" ? help.path : help.host}`;
}

export function Buttons({ run, sender: { send, busy } }: Props): VNode {
  const { status, remedies } = run.status;
  const offers = (type: Remedy["type"]): boolean => remedies.some((remedy) => remedy.type === type);
  const button = (action: Action, label: string, done: string, primary = true): VNode => (
    <button key={label} class={primary ? "primary" : ""} disabled={busy} onClick={() => void send(action, done)}>
      {label}
    </button>
  );
  // Whatever a person has mended, the run may go on with it. That does not hold for rounds, or for a feature's increment.
  const isStuck = status === "blocked" && !offers("allow-round") && (run.cause !== "children" || offers("resume"));
  const canResume = status !== "awaiting_human" && (offers("resume") || (isStuck && run.cause !== "cost"));
  return (
    <>
      {status === "running" &&
        button({ type: "paused" }, "Pause", "Paused. A turn at work finishes, and no other starts.", false)}
      {run.helps.map((help) => button(help, labelFor(help), "Done. The run goes on.", false))}
      {isStuck &&
        button(
          { type: "reloaded" },
          "Reload the configuration",
          "It goes on with the configuration as it is now.",
          offers("reload"),
        )}
      {canResume && button({ type: "resumed" }, "Resume", "Resumed.")}
      {offers("allow-round") && button({ type: "round-allowed" }, "Allow a round", "Allowed one more round.")}
      {offers("retry") && button({ type: "retried" }, "Retry", "Trying again.")}
    </>
  );
}

export function Steer({ run: { id, roles, nextRole }, sender: { send, busy } }: Props): VNode {
  const [role, setRole] = useState(nextRole ?? roles.at(-1) ?? "developer");
  return (
    <div class="card padded">
      <Compose
        label="A directive, which applies from that role's next turn"
        button="Send"
        busy={busy}
        draft={`${id} steer`}
        submit={(text) => send({ type: "steered", role, text }, `The ${role} gets this from its next turn on.`)}
      >
        <select
          aria-label="Role"
          value={role}
          onChange={({ currentTarget }) => setRole(roles[currentTarget.selectedIndex] ?? role)}
        >
          {roles.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </Compose>
    </div>
  );
}

export function Attention({ run, sender }: Props): VNode | null {
  const { status, reason, questions, choices, next_step } = run.status;
  if (reason === null && questions.length === 0) return null;
  const isAsking = run.cause === "question" && status === "awaiting_human";
  return (
    <section class={`attention ${toneOf(status)}`} aria-label="What it needs">
      {!isAsking && reason !== null && (
        <Said text={capital(run.cause === "gate" ? (reason.split("\n")[0] ?? "") : reason)} />
      )}
      {questions.map(({ id, role, question }) => (
        <div key={id} class="stack">
          <h2>The {role} asks</h2>
          <Said text={question} />
          <Compose
            label={`Your answer to ${id}`}
            button="Answer"
            busy={sender.busy}
            draft={`${run.id} ${id}`}
            submit={(answer) => sender.send({ type: "answered", question: id, answer }, `Answered ${id}.`)}
          />
        </div>
      ))}
      {choices.length > 0 && <Gate run={run} sender={sender} />}
      {!["awaiting_human", "running"].includes(status) && (
        <p class="muted">
          Next: <code>{next_step}</code>
        </p>
      )}
    </section>
  );
}
