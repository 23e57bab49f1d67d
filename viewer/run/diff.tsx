import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import type { Changes, Mark, Patch } from "../../src/cli/view/api.ts";
import { useLive } from "../lib/live.ts";
import { capital, plural } from "../lib/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Inline } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

const OPEN_FILES = 8;
const OPEN_LINES = 500;
const NO_TEXT = "No text to show: it is binary, empty or over 2 MB, or only its mode changed.";

/** A removed line has its old number. */
export interface Place {
  file: string;
  line: number;
  isRemoved: boolean;
}

/** Makes the lines' numbers buttons, and draws what is said below a line. */
export interface Commenting {
  begin: (place: Place) => void;
  below: (place: Place) => ComponentChildren;
}

interface Line {
  text: string;
  kind: string;
  old?: number;
  fresh?: number;
}

function linesOf(patch: string): Line[] {
  let old = 0;
  let fresh = 0;
  return patch.split("\n").map((text) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(text);
    if (hunk) [old, fresh] = [Number(hunk[1]), Number(hunk[2])];
    const kind = { "+": "added", "-": "removed", " ": "same" }[text.charAt(0)] ?? "hunk";
    return {
      text,
      kind,
      old: kind === "same" || kind === "removed" ? old++ : undefined,
      fresh: kind === "same" || kind === "added" ? fresh++ : undefined,
    };
  });
}

function Marked({ mark: { words, text, line, olderHead }, isApart }: { mark: Mark; isApart?: boolean }): VNode {
  const where = olderHead === undefined ? "" : ` of the older head ${olderHead.slice(0, 7)}`;
  return (
    <p class="mark">
      {words.map((word) => (
        <Badge key={word} of={word} />
      ))}
      <span>
        {isApart && line !== undefined && <span class="muted">{`Line ${line}${where}: `}</span>}
        <Inline text={capital(text)} />
      </span>
    </p>
  );
}

interface FileProps {
  file: string;
  marks: Mark[];
  commenting?: Commenting;
}

function Lines({ text, file, marks, commenting }: FileProps & { text: string }): VNode {
  const lines = linesOf(text);
  const isAt = (mark: Mark, { fresh }: Line): boolean =>
    fresh !== undefined && mark.line === fresh && mark.olderHead === undefined;
  const apart = marks.filter((mark) => !lines.some((line) => isAt(mark, line)));
  return (
    <div class="patch">
      {apart.map((mark, index) => (
        <Marked key={index} mark={mark} isApart />
      ))}
      {lines.map((line, index) => {
        const { kind, old, fresh } = line;
        const number = fresh ?? old;
        const place = number === undefined ? undefined : { file, line: number, isRemoved: fresh === undefined };
        const own = marks.filter((mark) => isAt(mark, line));
        const numbers = { class: "numbers", "data-old": old, "data-fresh": fresh };
        return (
          <Fragment key={index}>
            <div class={`code ${kind} ${own.length > 0 ? "marked" : ""}`}>
              {commenting && place ? (
                <button
                  {...numbers}
                  aria-label={`Comment on ${place.isRemoved ? "removed " : ""}line ${place.line} of ${file}`}
                  onClick={() => commenting.begin(place)}
                />
              ) : (
                <span {...numbers} />
              )}
              <span>{line.text}</span>
            </div>
            {own.map((mark, at) => (
              <Marked key={at} mark={mark} />
            ))}
            {place && commenting?.below(place)}
          </Fragment>
        );
      })}
    </div>
  );
}

export function FilePatch({ api, none = NO_TEXT, ...props }: FileProps & { api: string; none?: string }): VNode {
  return (
    <Loaded live={useLive<Patch>(`${api}&file=${encodeURIComponent(props.file)}`)}>
      {({ text, cut }) => (
        <>
          {text === "" ? <p class="padded muted">{none}</p> : <Lines text={text} {...props} />}
          {cut && <p class="padded muted">Only the first 200 KB are shown.</p>}
        </>
      )}
    </Loaded>
  );
}

function File({
  change: { added, removed },
  isOpen,
  ...props
}: FileProps & { api: string; change: Changes["files"][number]; isOpen: boolean }): VNode {
  const [open, setOpen] = useState(isOpen && (added ?? 0) + (removed ?? 0) <= OPEN_LINES);
  return (
    <details class="card" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary data-row>
        <span class="grow path">{props.file}</span>
        {props.marks.length > 0 && <span class="badge warn">{plural(props.marks.length, "mark")}</span>}
        {added !== null && (
          <span class="delta">
            <span class="good">+{added}</span> <span class="bad">−{removed}</span>
          </span>
        )}
      </summary>
      {open && <FilePatch {...props} />}
    </details>
  );
}

interface Props {
  api: string;
  none: string;
  /** The files to put on top. */
  first?: string[];
  commenting?: Commenting;
}

export function Diff({ api, none, first = [], commenting }: Props): VNode {
  const rank = ({ path }: { path: string }): number => Number(!first.includes(path));
  return (
    <Loaded live={useLive<Changes>(api)}>
      {({ files, more, marks }) => (
        <section>
          {files.length === 0 && <Empty title={none} />}
          {files
            .toSorted((one, other) => rank(one) - rank(other))
            .map((change, index) => (
              <File
                key={change.path}
                api={api}
                file={change.path}
                change={change}
                marks={marks.filter(({ file }) => file === change.path)}
                commenting={commenting}
                isOpen={index < OPEN_FILES}
              />
            ))}
          {more > 0 && <p class="muted">And {plural(more, "further file")}.</p>}
        </section>
      )}
    </Loaded>
  );
}
