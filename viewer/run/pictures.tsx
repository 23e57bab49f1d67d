// The pictures and files that proofs and the validator have saved.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { RunDetail } from "../../src/cli/view/api.ts";
import { type Evidence, isPicture, pictureType } from "../../src/engine/verdict.ts";
import { request, runApi } from "../lib/client.ts";
import { Section } from "../parts/layout.tsx";

/** The API takes a token, which an address cannot carry. Any other file is only offered for saving. */
function Saved({ run, evidence, title }: { run: string; evidence: Evidence | undefined; title: string }): VNode {
  const [url, setUrl] = useState<string | null>();
  const file = evidence?.file;
  useEffect(() => {
    if (file === undefined) return undefined;
    const type = isPicture({ file }) ? pictureType(file) : "application/octet-stream";
    const made = request(runApi(run, `/evidence/${file}`)).then(
      async (response) => URL.createObjectURL(new Blob([await response.arrayBuffer()], { type })),
      () => null,
    );
    void made.then(setUrl);
    return () => void made.then((each) => each && URL.revokeObjectURL(each));
  }, [run, file]);
  return (
    <figure class="side">
      <figcaption class="muted">{title}</figcaption>
      {!evidence && <p class="muted">Nothing was saved.</p>}
      {url === null && <p class="muted">It is not in this clone.</p>}
      {evidence && url && (
        <a href={url} download={evidence.name}>
          {isPicture(evidence) ? <img src={url} alt={`${evidence.name}: ${title}`} /> : evidence.name}
        </a>
      )}
    </figure>
  );
}

export function Pictures({ run: { status, evidence, olderHead } }: { run: RunDetail }): VNode | null {
  const { pairs, others } = evidence;
  if (pairs.length + others.length === 0) return null;
  return (
    <Section title="Pictures" note={olderHead === null ? undefined : "Of an older head"}>
      {pairs.map(({ label, before, after }, index) => (
        <div key={index} class="card padded stack">
          <strong>{label}</strong>
          <div class="sides">
            <Saved run={status.run} evidence={before} title="Without the change" />
            <Saved run={status.run} evidence={after} title="With the change" />
          </div>
        </div>
      ))}
      {others.length > 0 && (
        <div class="card padded sides">
          {others.map((each, index) => (
            <Saved key={index} run={status.run} evidence={each} title={`The validator saved ${each.name}`} />
          ))}
        </div>
      )}
    </Section>
  );
}
