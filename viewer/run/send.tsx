import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Acted, Action, RunDetail } from "../../src/cli/view/api.ts";
import { problemOf, request, runApi } from "../lib/client.ts";
import { refreshAll, useProblem } from "../lib/live.ts";
import { capital } from "../lib/words.ts";
import { Trouble } from "../parts/states.tsx";
import { say } from "../parts/toast.tsx";

export interface Sender {
  busy: boolean;
  /** False if the run did not take it. */
  send: (action: Action, done: string) => Promise<boolean>;
  /** Why the last action was refused. */
  outcome: VNode | null;
}

export function usePoster(
  path: string,
): Omit<Sender, "send"> & { post: (body: unknown, done: string) => Promise<boolean> } {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useProblem();
  async function post(body: unknown, done: string): Promise<boolean> {
    setBusy(true);
    setProblem(undefined);
    try {
      const { applied, notes } = (await (await request(path, { body })).json()) as Acted;
      const said = applied ? done : "The supervisor is busy. Your message is stored, and it will be applied.";
      say([said, ...notes.map(capital)].join("\n"));
      return true;
    } catch (error) {
      setProblem(problemOf(error));
      return false;
    } finally {
      setBusy(false);
      refreshAll();
    }
  }
  return { busy, post, outcome: problem ? <Trouble problem={problem} /> : null };
}

export function useSender({ id, status, stops }: RunDetail): Sender {
  const { post, ...rest } = usePoster(runApi(status.run, "/messages"));
  const [stopsBefore, setStopsBefore] = useState(Infinity);
  // A run that stops again for the same reason looks as if nothing had happened.
  useEffect(() => {
    if (stops <= stopsBefore) return;
    setStopsBefore(Infinity);
    if (status.status === "blocked" || status.status === "failed")
      say(`It went on, and is now ${status.status}: ${status.reason?.split("\n")[0] ?? ""}`);
  }, [stops, stopsBefore]);
  async function send(action: Action, done: string): Promise<boolean> {
    const isTaken = await post({ id, action }, done);
    if (isTaken) setStopsBefore(stops);
    return isTaken;
  }
  return { ...rest, send };
}

interface ComposeProps {
  label: string;
  button: string;
  busy: boolean;
  /** It is one of several choices, so no key picks it. */
  quiet?: boolean;
  /** Under this name a draft outlives a reload, or a visit to another page. */
  draft: string;
  submit: (text: string) => Promise<boolean>;
  children?: ComponentChildren;
  /** Further buttons, which take the text too. */
  others?: { label: string; submit: (text: string) => Promise<boolean> }[];
}

export function Compose({ label, button, busy, quiet, draft, submit, children, others = [] }: ComposeProps): VNode {
  const [text, setText] = useState(() => sessionStorage.getItem(draft) ?? "");
  const keep = (value: string): void => {
    setText(value);
    sessionStorage.setItem(draft, value);
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    if (!busy) void submit(text).then((taken) => taken && keep(""));
  };
  return (
    <form class="compose" onSubmit={onSubmit} data-keyed={quiet ? undefined : ""}>
      <textarea
        aria-label={label}
        placeholder={label}
        required
        rows={2}
        value={text}
        onInput={({ currentTarget }) => keep(currentTarget.value)}
      />
      <div class="cluster">
        {children}
        {others.map((other, index) => (
          <button
            key={other.label}
            type="button"
            class={index === 0 ? "primary" : ""}
            disabled={busy}
            onClick={() => void other.submit(text.trim()).then((taken) => taken && keep(""))}
          >
            {other.label}
          </button>
        ))}
        <button class={quiet ? "" : "primary"} disabled={busy}>
          {button}
        </button>
      </div>
    </form>
  );
}
