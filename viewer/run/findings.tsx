import type { VNode } from "preact";
import type { RunDetail } from "../../src/cli/view/api.ts";
import { Badge } from "../parts/badge.tsx";
import { Inline, Output, Section } from "../parts/layout.tsx";
import { Empty } from "../parts/states.tsx";

export function Findings({ run: { findings } }: { run: RunDetail }): VNode {
  if (findings.length === 0)
    return (
      <Empty title="No findings">What a check or a reviewer objects to appears here, with the answer to it.</Empty>
    );
  return (
    <>
      {[...new Set(findings.map(({ round }) => round))].map((round) => (
        <Section key={round} title={`Round ${round}`}>
          <ul class="card rows">
            {findings
              .filter((finding) => finding.round === round)
              .map(({ id, severity, status, by, reviewer, summary, file, line, detail, response }) => (
                <li key={id} class="stack padded">
                  <div class="cluster">
                    <span class="id">{id}</span>
                    <Badge of={severity} />
                    <span class="muted grow">
                      {reviewer ?? by}{" "}
                      {file !== undefined && <code>{line === undefined ? file : `${file}:${line}`}</code>}
                    </span>
                    <Badge of={status} />
                  </div>
                  <p class="said">
                    <Inline text={summary} />
                  </p>
                  {detail && <Output text={detail} />}
                  {response && (
                    <blockquote class="said">
                      <strong>{response.contested ? "Contested" : "Response"}:</strong> {response.response}{" "}
                      {response.evidence}
                    </blockquote>
                  )}
                </li>
              ))}
          </ul>
        </Section>
      ))}
    </>
  );
}
