import type { Root } from "mdast";
import type { VNode } from "preact";
import type { ProofRow, RunDetail } from "../../src/cli/view/api.ts";
import type { CommandResult } from "../../src/engine/verdict.ts";
import { capital } from "../lib/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Output } from "../parts/layout.tsx";
import { draw } from "../parts/markdown.tsx";

const MEANINGS = {
  proven: "It fails without the change, and passes with it.",
  holds: "A guard: it was not seen to fail without the change.",
  judged: "No command shows this. It is an agent's word.",
  deferred: "It can only be true after the merge.",
  failed: "It fails with the change.",
  pending: "It has not been judged at this head.",
};

interface SideProps {
  title: string;
  commit: string;
  showing: CommandResult | undefined;
  /** The PR's words for it. */
  words?: Root;
}

function Side({ title, commit, showing, words }: SideProps): VNode {
  const { expected, got = "" } = showing?.failure ?? {};
  return (
    <div class="side">
      <div class="cluster">
        <span class="muted">
          {title} <code>{commit.slice(0, 7)}</code>
        </span>
        <Badge of={showing?.kind ?? "not run"} />
      </div>
      {words?.children.length ? (
        <p class="output">{draw(words)}</p>
      ) : (
        showing && <Output text={expected === undefined ? showing.why : `expected ${expected}\ngot      ${got}`} />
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

/** A row of the PR's table, with the output behind it. */
export function Proof({ run: { verdict, olderHead }, row }: { run: RunDetail; row: ProofRow }): VNode {
  const proof = verdict?.proofs.find(({ ac }) => ac === row.id);
  const result = proof?.result ?? "pending";
  const isOlder = proof !== undefined && olderHead !== null;
  return (
    <details class="card proof" open={result !== "holds" && result !== "pending"}>
      <summary data-row>
        <span class="id">{row.id}</span>
        <span class="grow">{draw(row.text)}</span>
        <Badge of={isOlder ? "older" : result} label={`${capital(row.result)}${isOlder ? ", on an older head" : ""}`} />
      </summary>
      <div class="stack padded">
        <p class="muted">
          {row.command.children.some(({ type }) => type === "inlineCode") && <>{draw(row.command)}. </>}
          {proof?.note ?? MEANINGS[result]} {proof?.reason}
        </p>
        {verdict && proof?.head && (
          <div class="sides">
            <Side
              title="Without the change"
              commit={proof.since ?? verdict.base}
              showing={proof.base}
              words={row.base}
            />
            <Side title="With the change" commit={verdict.head} showing={proof.head} />
            {proof.hollow && <Side title="Functions emptied" commit={verdict.head} showing={proof.hollow} />}
          </div>
        )}
      </div>
    </details>
  );
}
