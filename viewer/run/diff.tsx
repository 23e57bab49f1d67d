import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Changes, Patch } from "../../src/cli/view/api.ts";
import { useLive } from "../lib/live.ts";
import { plural } from "../lib/words.ts";
import { Empty, Loaded } from "../parts/states.tsx";

const OPEN_FILES = 8;
const OPEN_LINES = 500;

function Lines({ text }: { text: string }): VNode {
  let old = 0;
  let fresh = 0;
  const rows = text.split("\n").map((line, index) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    if (hunk) [old, fresh] = [Number(hunk[1]), Number(hunk[2])];
    const kind = { "+": "added", "-": "removed", " ": "same" }[line.charAt(0)] ?? "hunk";
    return (
      <div key={index} class={kind}>
        <span>{kind === "same" || kind === "removed" ? old++ : ""}</span>
        <span>{kind === "same" || kind === "added" ? fresh++ : ""}</span>
        <span>{line}</span>
      </div>
    );
  });
  return <div class="patch">{rows}</div>;
}

function FilePatch({ path }: { path: string }): VNode {
  return (
    <Loaded live={useLive<Patch>(path)}>
      {({ text, cut }) => (
        <>
          {text === "" ? (
            <p class="padded muted">No text to show: it is binary, empty or over 2 MB, or only its mode changed.</p>
          ) : (
            <Lines text={text} />
          )}
          {cut && <p class="padded muted">Only the first 200 KB are shown.</p>}
        </>
      )}
    </Loaded>
  );
}

function File({
  api,
  file: { path, added, removed },
  index,
}: {
  api: string;
  file: Changes["files"][number];
  index: number;
}): VNode {
  const [open, setOpen] = useState(index < OPEN_FILES && (added ?? 0) + (removed ?? 0) <= OPEN_LINES);
  return (
    <details class="card" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary data-row>
        <span class="grow path">{path}</span>
        {added !== null && (
          <span class="delta">
            <span class="good">+{added}</span> <span class="bad">−{removed}</span>
          </span>
        )}
      </summary>
      {open && <FilePatch path={`${api}&file=${encodeURIComponent(path)}`} />}
    </details>
  );
}

export function Diff({ api, none }: { api: string; none: string }): VNode {
  return (
    <Loaded live={useLive<Changes>(api)}>
      {({ files, more }) => (
        <section>
          {files.length === 0 && <Empty title={none} />}
          {files.map((file, index) => (
            <File key={file.path} api={api} file={file} index={index} />
          ))}
          {more > 0 && <p class="muted">And {plural(more, "further file")}.</p>}
        </section>
      )}
    </Loaded>
  );
}
