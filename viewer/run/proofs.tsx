import type { VNode } from "preact";
import type { RunDetail } from "../../src/cli/view/api.ts";
import type { CommandResult } from "../../src/engine/verdict.ts";
import { Badge } from "../parts/badge.tsx";
import { Inline, Output, Section } from "../parts/layout.tsx";
import { Empty } from "../parts/states.tsx";

const MEANINGS = {
  proven: "It fails without the change, and passes with it.",
  holds: "A guard: it was not seen to fail without the change.",
  judged: "No command shows this. It is the tester's word.",
  deferred: "It can only be true after the merge.",
  failed: "It fails with the change.",
  pending: "It has not been judged at this head.",
};

function Side({
  title,
  commit,
  showing,
}: {
  title: string;
  commit: string;
  showing: CommandResult | undefined;
}): VNode {
  return (
    <div class="side">
      <div class="cluster">
        <span class="muted">
          {title} <code>{commit.slice(0, 7)}</code>
        </span>
        <Badge of={showing?.kind ?? "not run"} />
      </div>
      {showing && (
        <Output
          text={
            showing.failure?.expected === undefined
              ? showing.why
              : `expected ${showing.failure.expected}\ngot      ${showing.failure.got ?? ""}`
          }
        />
      )}
      {showing?.output && (
        <details>
          <summary class="muted">Output</summary>
          <Output text={showing.output} />
        </details>
      )}
    </div>
  );
}

export function Proofs({ run: { status, verdict } }: { run: RunDetail }): VNode {
  const { criteria } = status;
  const proven = criteria.filter(({ result }) => result === "proven").length;
  const checks = [
    ...(verdict?.checks ?? []).map(({ name, command, result, why }) => ({ name, result, about: why ?? command })),
    ...(verdict?.rules ?? []).map(({ id, title, result, why }) => ({ name: `${title} (${id})`, result, about: why })),
    ...(status.ci?.checks ?? []).map(({ name, result }) => ({ name, result, about: "on the forge" })),
  ];
  return (
    <>
      <Section title="Proofs" note={criteria.length > 0 ? `${proven} of ${criteria.length} proven` : undefined}>
        {criteria.length === 0 && <Empty title="No criteria yet" />}
        {criteria.map(({ id, text, result, command, weak, flaky, note }) => {
          const proof = verdict?.proofs.find(({ ac }) => ac === id);
          return (
            <details key={id} class="card proof" open={result !== "holds" && result !== "pending"}>
              <summary data-row>
                <span class="id">{id}</span>
                <span class="grow">
                  <Inline text={text} />
                </span>
                {weak && <Badge of="weak" />}
                {flaky && <Badge of="flaky" />}
                <Badge of={result} />
              </summary>
              <div class="stack padded">
                <p class="muted">
                  {command !== null && <code>{command}</code>} {note ?? MEANINGS[result]} {proof?.reason}
                </p>
                {verdict && proof?.head && (
                  <div class="sides">
                    <Side title="Without the change" commit={verdict.base} showing={proof.base} />
                    <Side title="With the change" commit={verdict.head} showing={proof.head} />
                    {proof.hollow && (
                      <Side title="With its functions made to fail" commit={verdict.head} showing={proof.hollow} />
                    )}
                  </div>
                )}
              </div>
            </details>
          );
        })}
      </Section>
      {checks.length > 0 && (
        <Section title="Checks">
          <ul class="card rows">
            {checks.map(({ name, result, about }) => (
              <li key={name} class="line">
                <Badge of={result} />
                <strong>{name}</strong>
                <span class="muted grow">{about}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
