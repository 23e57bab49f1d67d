import type { VNode } from "preact";
import type { Document, FeatureDetail, RunDetail } from "../../src/cli/view/api.ts";
import { runApi } from "../lib/client.ts";
import { useLive } from "../lib/live.ts";
import { few } from "../lib/words.ts";
import { labelOf } from "../parts/badge.tsx";
import { Inline } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Loaded } from "../parts/states.tsx";
import { FilePatch } from "./diff.tsx";
import { Asked } from "./review.tsx";
import { Compose, type Sender } from "./send.tsx";

interface Props {
  run: RunDetail;
  sender: Sender;
}

function Decision({
  run: { id, status, gates: gate, listeners, held },
  sender: { send, busy },
  shown,
}: Props & { shown?: Document }): VNode {
  const approving = (choice: string) => (text: string) =>
    send(
      { type: "approved", choice, gate, seen: shown?.digest, note: text || undefined },
      text === "" ? "Approved." : `Approved. The ${listeners[choice] ?? "next agent"} gets your note.`,
    );
  const takesNote = Object.values(listeners).some(Boolean);
  return (
    <Compose
      key={gate}
      label={`To reject it, say what should change${takesNote ? ". With Approve, this is a note for the next agent" : ""}`}
      button="Reject"
      quiet
      busy={busy}
      draft={`${id} gate ${gate}`}
      submit={(text) => send({ type: "rejected", text, gate }, "Rejected.")}
      others={status.choices.map((choice) => ({
        label:
          choice === "approved" ? `Approve${held ? `, and allow ${few(held.paths, "path")}` : ""}` : labelOf(choice),
        submit: approving(choice),
      }))}
    />
  );
}

function SinceRejected({ run: { sentBack, status }, file }: { run: RunDetail; file: string }): VNode | null {
  if (!sentBack) return null;
  const api = runApi(status.run, `/changes?since=${sentBack.seq}&at=${status.head}`);
  return (
    <details class="card" open>
      <summary>
        <strong>What changed since you rejected it</strong>
      </summary>
      <div class="padded">
        <Asked sentBack={sentBack} />
      </div>
      <div class="excerpt" tabIndex={0} role="group" aria-label="What changed">
        <FilePatch api={api} file={file} marks={[]} none="Nothing: the text is the one that you rejected." />
      </div>
    </details>
  );
}

/** There is no button until the text is on the screen, and the approval names that text. */
function DocumentGate({ run, sender, gate }: Props & { gate: NonNullable<RunDetail["status"]["gate"]> }): VNode {
  return (
    <Loaded live={useLive<FeatureDetail["documents"]>(runApi(run.status.run, `/documents?at=${gate.digest}`))}>
      {({ [gate.document]: shown }) =>
        shown && (
          <>
            <SinceRejected run={run} file={gate.path} />
            <div class="card padded excerpt" tabIndex={0} role="group" aria-label={gate.path}>
              <Markdown tree={shown.tree} />
            </div>
            <Decision run={run} sender={sender} shown={shown} />
          </>
        )
      }
    </Loaded>
  );
}

function Criteria({ criteria }: { criteria: { id: string; text: string }[] }): VNode {
  return (
    <ul>
      {criteria.map(({ id, text }) => (
        <li key={id}>
          <strong>{id}</strong> <Inline text={text} />
        </li>
      ))}
    </ul>
  );
}

export function Gate({ run, sender }: Props): VNode {
  const { gate, criteria } = run.status;
  if (gate) return <DocumentGate run={run} sender={sender} gate={gate} />;
  return (
    <>
      {run.cause === "gate" && <Criteria criteria={criteria} />}
      {run.status.also_proposed.map((each) => (
        <div key={each.run}>
          <strong>
            And {each.run} ({each.title}) to these:
          </strong>
          <Criteria criteria={each.criteria} />
        </div>
      ))}
      <Decision run={run} sender={sender} />
    </>
  );
}
