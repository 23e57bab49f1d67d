import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Acted, Action, RunDetail } from "../../src/cli/view/api.ts";
import { problemOf, request, runApi } from "../lib/client.ts";
import { refreshAll, useProblem } from "../lib/live.ts";
import { Trouble } from "../parts/states.tsx";

export interface Sender {
  busy: boolean;
  /** False if the run did not take it. */
  send: (action: Action, done: string) => Promise<boolean>;
  outcome: VNode;
}

export function useSender({ id, status }: RunDetail): Sender {
  const [state, setState] = useState<{ busy?: boolean; said?: string }>({});
  const [problem, setProblem] = useProblem();
  async function send(action: Action, done: string): Promise<boolean> {
    setState({ busy: true });
    setProblem(undefined);
    try {
      const response = await request(runApi(status.run, "/messages"), { body: { id, action } });
      const { applied, stop } = (await response.json()) as Acted;
      const result = stop
        ? `It was tried, and the run is ${stop.status} again: ${stop.reason?.split("\n")[0] ?? ""}`
        : done;
      const sent = {
        said: applied ? result : "The supervisor is busy. Your message is stored, and it will be applied.",
      };
      setState(sent);
      setTimeout(() => setState((now) => (now === sent ? {} : now)), 5000);
      return true;
    } catch (error) {
      setState({});
      setProblem(problemOf(error));
      return false;
    } finally {
      refreshAll();
    }
  }
  const outcome = (
    <>
      {problem && <Trouble problem={problem} />}
      <div role="status">{state.said && <p class="toast">{state.said}</p>}</div>
    </>
  );
  return { busy: state.busy ?? false, send, outcome };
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
        {others.map((other) => (
          <button
            key={other.label}
            type="button"
            class="primary"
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
