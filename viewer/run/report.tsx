// All that the PR says, with the output of its proofs and with its pictures.
import { Fragment, type VNode } from "preact";
import type { ReportPart, RunDetail } from "../../src/cli/view/api.ts";
import { Section } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Empty } from "../parts/states.tsx";
import { Pictures } from "./pictures.tsx";
import { Proof } from "./proofs.tsx";

function Part({ run, part: { title, tree, proofs } }: { run: RunDetail; part: ReportPart }): VNode {
  const body = (
    <>
      {proofs?.length === 0 && <Empty title="No criteria yet" />}
      {proofs?.map((row) => (
        <Proof key={row.id} run={run} row={row} />
      ))}
      {tree.children.length > 0 && (!proofs || run.verdict) && (
        <div class={proofs ? "report muted" : "card padded report"}>
          <Markdown tree={tree} />
        </div>
      )}
    </>
  );
  return title === null ? body : <Section title={title}>{body}</Section>;
}

export function Report({ run }: { run: RunDetail }): VNode {
  return (
    <>
      {run.olderHead !== null && (
        <p class="attention warn" role="note">
          The results below are from <code>{run.olderHead.slice(0, 10)}</code>. The branch, the ticket or the PR has
          changed since, so they say nothing of it as it is now.
        </p>
      )}
      {run.report.parts.map((part, index) => (
        <Fragment key={index}>
          <Part run={run} part={part} />
          {part.proofs && <Pictures run={run} />}
        </Fragment>
      ))}
    </>
  );
}
