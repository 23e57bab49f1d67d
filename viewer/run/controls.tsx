// What a run needs of a person, and what a person can tell it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action, RunDetail } from "../../src/cli/view/api.ts";
import { capital } from "../lib/words.ts";
import { toneOf } from "../parts/badge.tsx";
import { Inline } from "../parts/layout.tsx";
import { Gate } from "./gate.tsx";
import { Compose, type Sender } from "./send.tsx";

interface Props {
  run: RunDetail;
  sender: Sender;
}

export const isOver = ({ status }: RunDetail): boolean => ["ready", "merged", "cancelled"].includes(status.status);

export function Buttons({ run, sender: { send, busy } }: Props): VNode {
  const { status, reason } = run.status;
  const button = (
    type: Extract<Action, { type: "paused" | "resumed" | "round-allowed" | "retried" }>["type"],
    label: string,
    done: string,
    primary = true,
  ): VNode => (
    <button key={type} class={primary ? "primary" : ""} disabled={busy} onClick={() => void send({ type }, done)}>
      {label}
    </button>
  );
  const isStuck = status === "blocked" && run.cause !== "rounds";
  return (
    <>
      {status === "running" &&
        button("paused", "Pause", "Paused. A turn at work finishes, and no other starts.", false)}
      {(status === "paused" || status === "interrupted" || isStuck || (status === "ready" && reason !== null)) &&
        button("resumed", "Resume", "Resumed.")}
      {status === "blocked" &&
        run.cause === "rounds" &&
        button("round-allowed", "Allow a round", "Allowed one more round.")}
      {status === "failed" && button("retried", "Retry", "Trying again.")}
    </>
  );
}

export function Steer({ run: { id, roles, status }, sender: { send, busy } }: Props): VNode {
  const [role, setRole] = useState(roles.find((each) => each === status.role) ?? roles[0] ?? "developer");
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
        <p class="said">
          <Inline text={capital(reason)} />
        </p>
      )}
      {questions.map(({ id, role, question }) => (
        <div key={id} class="stack">
          <h2>The {role} asks</h2>
          <p class="said">
            <Inline text={question} />
          </p>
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
