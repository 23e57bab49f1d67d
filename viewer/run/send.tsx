import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action, Problem, RunDetail } from "../../src/cli/view/api.ts";
import { problemOf, request, runApi } from "../lib/client.ts";
import { refreshAll } from "../lib/live.ts";
import { Trouble } from "../parts/states.tsx";

export interface Sender {
  busy: boolean;
  /** False if the run did not take it. */
  send: (action: Action, done: string) => Promise<boolean>;
  outcome: VNode;
}

export function useSender({ id, status }: RunDetail): Sender {
  const [state, setState] = useState<{ busy?: boolean; said?: string; problem?: Problem }>({});
  async function send(action: Action, done: string): Promise<boolean> {
    setState({ busy: true });
    try {
      const response = await request(runApi(status.run, "/messages"), { body: { id, action } });
      const { applied } = (await response.json()) as { applied: boolean };
      const sent = { said: applied ? done : "The supervisor is busy. Your message is stored, and it will be applied." };
      setState(sent);
      setTimeout(() => setState((now) => (now === sent ? {} : now)), 5000);
      return true;
    } catch (error) {
      setState({ problem: problemOf(error) });
      return false;
    } finally {
      refreshAll();
    }
  }
  const outcome = (
    <>
      {state.problem && <Trouble problem={state.problem} />}
      <div role="status">{state.said && <p class="toast">{state.said}</p>}</div>
    </>
  );
  return { busy: state.busy ?? false, send, outcome };
}

interface ComposeProps {
  label: string;
  button: string;
  busy: boolean;
  quiet?: boolean;
  /** Under this name a draft outlives a reload, or a visit to another page. */
  draft: string;
  submit: (text: string) => Promise<boolean>;
  children?: ComponentChildren;
}

export function Compose({ label, button, busy, quiet, draft, submit, children }: ComposeProps): VNode {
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
    <form class="compose" onSubmit={onSubmit}>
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
        <button class={quiet ? "" : "primary"} disabled={busy}>
          {button}
        </button>
      </div>
    </form>
  );
}
