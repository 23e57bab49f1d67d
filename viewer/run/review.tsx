// The branch's diff, with a person's comments on its lines. Each is sent as a request of its own.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { RunDetail, SentBack } from "../../src/cli/view/api.ts";
import { runApi } from "../lib/client.ts";
import { link } from "../lib/route.ts";
import { useStored } from "../lib/stored.ts";
import { plural } from "../lib/words.ts";
import { Inline, Section, Tabs } from "../parts/layout.tsx";
import { type Commenting, Diff, type Place } from "./diff.tsx";
import type { Sender } from "./send.tsx";

interface Comment {
  /** Without it, the comment is on the whole change. `commit` is the one whose line it names. */
  place?: Place & { commit: string };
  text: string;
}

const keyOf = (place: Comment["place"]): string => (place ? `${place.commit} ${place.line} ${place.file}` : "");

function prefixOf({ place }: Comment, head: string): string {
  if (!place) return "";
  const older =
    place.commit === head ? "" : ` (${place.isRemoved ? "removed, " : ""}as of ${place.commit.slice(0, 7)})`;
  return `${place.file}:${place.line}${older}: `;
}

interface BoxProps {
  label: string;
  text: string;
  write: (text: string) => void;
  isNew?: boolean;
}

/** What is typed is kept at once, so there is no button to forget. */
function Box({ label, text, write, isNew }: BoxProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (isNew) box.current?.focus();
  }, [isNew]);
  return (
    <textarea
      ref={box}
      aria-label={label}
      placeholder={label}
      rows={2}
      value={text}
      onInput={({ currentTarget }) => write(currentTarget.value)}
    />
  );
}

export function Asked({ sentBack: { asked } }: { sentBack: SentBack }): VNode {
  return (
    <div class="asked">
      {asked.map((text, index) => (
        <blockquote key={index} class="said">
          <span class="muted">You asked: </span>
          <Inline text={text} />
        </blockquote>
      ))}
    </div>
  );
}

export function Review({ run, sender, view }: { run: RunDetail; sender: Sender; view?: string }): VNode {
  const { run: name, head } = run.status;
  const [comments, store] = useStored<Comment>(`gantry-review ${run.id}`);
  const [newest, setNewest] = useState<string>();
  const since = view === "all" ? null : run.sentBack;
  const written = comments.filter(({ text }) => text.trim() !== "");

  const find = (place?: Comment["place"]): Comment | undefined =>
    comments.find((each) => keyOf(each.place) === keyOf(place));
  const write = (place: Comment["place"], text: string): void =>
    store(
      find(place)
        ? comments.map((each) => (each === find(place) ? { place, text } : each))
        : [...comments, { place, text }],
    );
  const pinned = (place: Place): Comment["place"] => ({
    ...place,
    commit: place.isRemoved ? (since?.head ?? run.base) : head,
  });
  const remove = (comment: Comment): VNode => (
    <button onClick={() => store(comments.filter((each) => each !== comment))}>Remove</button>
  );
  const commenting: Commenting = {
    begin(at) {
      const place = pinned(at);
      write(place, find(place)?.text ?? "");
      setNewest(keyOf(place));
    },
    below(at) {
      const comment = find(pinned(at));
      return (
        comment && (
          <div class="comment">
            <Box
              label={`What should change at line ${at.line}?`}
              text={comment.text}
              write={(text) => write(comment.place, text)}
              isNew={newest === keyOf(comment.place)}
            />
            {remove(comment)}
          </div>
        )
      );
    },
  };
  async function sendBack(): Promise<void> {
    const requests = written.map((comment) => prefixOf(comment, head) + comment.text.trim());
    if (await sender.send({ type: "revised", requests }, `Sent back with ${plural(requests.length, "request")}.`))
      store([]);
  }
  return (
    <>
      {run.sentBack && (
        <Tabs
          label="Which changes"
          tabs={[
            { href: link("runs", name, "changes"), label: "Since you sent it back", current: since !== null },
            { href: link("runs", name, "changes", "all"), label: "The whole branch", current: since === null },
          ]}
        />
      )}
      {since && <Asked sentBack={since} />}
      {run.canRevise && <p class="muted">Click a line's number to comment on it.</p>}
      <Diff
        api={runApi(name, `/changes?since=${since?.seq ?? ""}&at=${head}-${run.stops}`)}
        none={since ? "Nothing has changed since" : "The branch has no changes yet"}
        commenting={run.canRevise ? commenting : undefined}
      />
      {run.canRevise && (
        <Section title="Your review">
          <div class="card padded compose">
            {written.map(
              (comment) =>
                comment.place && (
                  <div key={keyOf(comment.place)} class="comment">
                    <p class="said grow">
                      <span class="path muted">{prefixOf(comment, head)}</span>
                      {comment.text}
                    </p>
                    {remove(comment)}
                  </div>
                ),
            )}
            <Box
              label="A request about the whole change"
              text={find()?.text ?? ""}
              write={(text) => write(undefined, text)}
            />
            <div class="cluster">
              <button class="primary" disabled={sender.busy || written.length === 0} onClick={() => void sendBack()}>
                Send back{written.length > 0 && ` with ${plural(written.length, "request")}`}
              </button>
              <span class="muted">Each request becomes a criterion.</span>
            </div>
          </div>
        </Section>
      )}
    </>
  );
}
