// What a run needs of a person, and what a person can tell it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action, Help, RunDetail } from "../../src/cli/view/api.ts";
import { runApi } from "../lib/client.ts";
import { link } from "../lib/route.ts";
import { capital, few } from "../lib/words.ts";
import { toneOf } from "../parts/badge.tsx";
import { Said } from "../parts/layout.tsx";
import { Diff } from "./diff.tsx";
import { Gate } from "./gate.tsx";
import { Compose, type Sender, useSender } from "./send.tsx";

interface Props {
  run: RunDetail;
  sender: Sender;
}

export const isOver = ({ status }: RunDetail): boolean => ["ready", "merged", "cancelled"].includes(status.status);

/** A button's label, and what is said afterwards. That is only what was recorded, since the run may stop again. */
function wordsFor(help: Help, { status }: RunDetail): [string, string] {
  switch (help.type) {
    case "paths-allowed":
      return [`Allow ${few(help.paths, "path")}`, `Allowed ${help.paths.join(", ")}.`];
    case "hosts-allowed":
      return [`Allow ${help.hosts.join(", ")}`, `Allowed ${help.hosts.join(", ")}.`];
    case "check-skipped":
      return [`Go on without ${help.name}`, `A failure of ${help.name} no longer counts.`];
    case "reloaded":
      return ["Reload the configuration", "The run has the configuration as it is now."];
    case "resumed":
      return [status.base_moved ? "Judge it with the new base" : "Resume", "Asked the run to go on."];
    case "round-allowed":
      return ["Allow a round", "Allowed one more round."];
    case "retried":
      return ["Retry", "Asked for another try."];
  }
}

function Steer({ run: { id, roles, nextRole }, sender: { send, busy }, close }: Props & { close: () => void }): VNode {
  const [role, setRole] = useState(nextRole ?? roles.at(-1) ?? "developer");
  async function submit(text: string): Promise<boolean> {
    const isTaken = await send({ type: "steered", role, text }, `The ${role} gets this from its next turn on.`);
    if (isTaken) close();
    return isTaken;
  }
  return (
    <div class="card padded">
      <Compose
        label="A directive, which applies from that role's next turn"
        button="Send"
        busy={busy}
        draft={`${id} steer`}
        submit={submit}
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

export interface Controls {
  sender: Sender;
  buttons: VNode;
  /** What the buttons open, and why an action was refused. */
  panel: VNode;
}

export function useControls(run: RunDetail): Controls {
  const sender = useSender(run);
  const [isSteering, setSteering] = useState(false);
  const { status, run: name, branch } = run.status;
  const lookOf = (type: Action["type"]): string => (type === run.best && !isSteering ? "primary" : "");
  const button = (action: Action, label: string, done: string, question?: string): VNode => (
    <button
      key={label}
      class={lookOf(action.type)}
      disabled={sender.busy}
      onClick={() => (question === undefined || confirm(question)) && void sender.send(action, done)}
    >
      {label}
    </button>
  );
  const buttons = (
    <div class="cluster">
      {run.helps.map((help) => button(help, ...wordsFor(help, run)))}
      {run.canRevise && (
        <a class="button" href={link("runs", name, "changes")}>
          Review the changes
        </a>
      )}
      {!isOver(run) && (
        <button class={lookOf("steered")} aria-expanded={isSteering} onClick={() => setSteering(!isSteering)}>
          Steer
        </button>
      )}
      {status === "running" &&
        button({ type: "paused" }, "Pause", "Paused. A turn at work finishes, and no other starts.")}
      {run.canCancel &&
        button(
          { type: "cancelled" },
          "Cancel",
          `Cancelled. Its commits stay on ${branch}.`,
          `Cancel ${name}? It cannot be resumed. Its commits stay on ${branch}.`,
        )}
    </div>
  );
  const panel = (
    <>
      {sender.outcome}
      {isSteering && !isOver(run) && <Steer run={run} sender={sender} close={() => setSteering(false)} />}
    </>
  );
  return { sender, buttons, panel };
}

export function Next({ step, label = "Next" }: { step: string; label?: string }): VNode {
  return (
    <p class="muted next">
      {label}: <code>{step}</code>
    </p>
  );
}

export function Attention({ run, sender }: Props): VNode | null {
  const { status, reason, questions, choices, next_step, run: name } = run.status;
  if (reason === null && questions.length === 0) return null;
  const isAsking = run.cause === "question" && status === "awaiting_human";
  const said = (run.cause === "gate" ? reason?.split("\n")[0] : reason) ?? "";
  const beginsWithName = [run.baseBranch, run.status.branch].some((branch) => said.startsWith(`${branch} `));
  const paths = run.helps.flatMap((help) => (help.type === "paths-allowed" ? help.paths : []));
  return (
    <section class={`attention ${status === "ready" ? "warn" : toneOf(status)}`} aria-label="What it needs">
      {!isAsking && reason !== null && <Said text={beginsWithName ? said : capital(said)} />}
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
      {paths.length > 1 && <Said text={`The paths to allow: ${paths.map((path) => `\`${path}\``).join(", ")}`} />}
      {run.held && (
        <div class="excerpt" tabIndex={0} role="group" aria-label="What the turn wrote">
          <Diff
            api={runApi(name, `/changes?turn=${run.held.turn}`)}
            first={run.held.paths}
            none="The turn changed no file"
          />
        </div>
      )}
      {choices.length > 0 && <Gate run={run} sender={sender} />}
      {!["awaiting_human", "running"].includes(status) && <Next step={next_step} />}
    </section>
  );
}
