import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Excerpt, Part } from "../../src/cli/view/api.ts";
import { get, problemOf } from "../lib/client.ts";
import { useProblem } from "../lib/live.ts";
import { bytes } from "../lib/words.ts";
import { Trouble } from "../parts/states.tsx";

/** Excerpts on the page at once. Reading on drops those at the other end. */
const KEPT = 8;
const FOLDED_FROM = 400;

function Activity({ kind, text }: Excerpt["activities"][number]): VNode {
  if (kind === "text" || text.length < FOLDED_FROM) return <div class={kind}>{text}</div>;
  return (
    <details class={kind}>
      <summary>{text.slice(0, 120).split("\n")[0]} …</summary>
      {text}
    </details>
  );
}

const nameOf = ({ job, stream }: Omit<Part, "bytes">): string =>
  `${job > 0 ? `Repair ${job}, ` : ""}${stream === "stdout" ? "Output" : "Error output"}`;

/** Opens at the end, and follows a turn at work. */
export function Transcript({ api, live }: { api: string; live: boolean }): VNode {
  const [part, setPart] = useState<Omit<Part, "bytes">>({ job: 0, stream: "stdout" });
  const [pages, setPages] = useState<Excerpt[]>([]);
  const [problem, setProblem] = useProblem();
  const [following, setFollowing] = useState(true);
  const box = useRef<HTMLDivElement>(null);
  const scroll = useRef<"top" | "end" | undefined>("end");
  const asked = useRef(0);
  const first = pages[0];
  const last = pages.at(-1);

  async function load(place: string, merge: (page: Excerpt) => Excerpt[], to?: "top" | "end"): Promise<void> {
    const mine = (asked.current += 1);
    try {
      const page = await get<Excerpt>(`${api}&job=${part.job}&stream=${part.stream}${place}`);
      if (mine !== asked.current) return;
      scroll.current = to;
      setPages(merge(page));
      setProblem(undefined);
    } catch (error) {
      setProblem(problemOf(error));
    }
  }
  function jump(to: "top" | "end"): void {
    setFollowing(to === "end");
    void load(to === "top" ? "&from=0" : "", (page) => [page], to);
  }
  function earlier(): void {
    setFollowing(false);
    void load(`&before=${first?.from ?? 0}`, (page) => [page, ...pages].slice(0, KEPT));
  }
  function later(): void {
    const view = box.current;
    const isAtEnd = following && view !== null && view.scrollHeight - view.scrollTop - view.clientHeight < 40;
    if (!last || (isAtEnd && last.size - last.to > 1e6)) {
      jump("end");
      return;
    }
    // Small additions join the last excerpt, so that a slow turn does not push out what it said before.
    const join = (page: Excerpt): Excerpt[] =>
      page.to - last.from < 64_000 || page.to === page.from
        ? [...pages.slice(0, -1), { ...page, from: last.from, activities: [...last.activities, ...page.activities] }]
        : [...pages, page].slice(-KEPT);
    void load(`&from=${last.to}`, join, isAtEnd ? "end" : undefined);
  }

  useLayoutEffect(() => jump("end"), [part]);
  // One more look after the turn has ended brings its last words.
  const owesLook = useRef(live);
  useEffect(() => {
    if (!following || !(live || owesLook.current)) return undefined;
    const timer = setTimeout(() => {
      owesLook.current = live;
      later();
    }, 600);
    return () => clearTimeout(timer);
  }, [live, following, pages, problem]);
  useLayoutEffect(() => {
    if (box.current && scroll.current) box.current.scrollTop = scroll.current === "top" ? 0 : box.current.scrollHeight;
  }, [pages]);

  const parts = [
    { job: 0, stream: "stdout" as const },
    ...(last?.parts ?? []).filter(({ job, stream }) => job > 0 || stream !== "stdout"),
  ];
  const isPartial =
    first !== undefined && last !== undefined && (first.from > 0 || (last.to < last.size && !(live && following)));
  return (
    <div class="card">
      {(parts.length > 1 || isPartial) && (
        <div class="cluster toolbar">
          {parts.length > 1 &&
            parts.map((each) => (
              <button key={nameOf(each)} aria-pressed={nameOf(each) === nameOf(part)} onClick={() => setPart(each)}>
                {nameOf(each)}
              </button>
            ))}
          <span class="grow muted">{isPartial && `${bytes(last.to - first.from)} of ${bytes(last.size)}`}</span>
          {isPartial && <button onClick={() => jump("top")}>Start</button>}
          {isPartial && <button onClick={() => jump("end")}>End</button>}
        </div>
      )}
      {problem && <Trouble problem={problem} />}
      <div class="transcript" ref={box} tabIndex={0} role="group" aria-label="Transcript">
        {first && first.from > 0 && (
          <button class="more" onClick={earlier}>
            Show earlier
          </button>
        )}
        {pages.map(({ from, activities }) => (
          <div key={from}>
            {activities.map((activity, index) => (
              <Activity key={index} {...activity} />
            ))}
          </div>
        ))}
        {last && last.to < last.size && !(live && following) && (
          <button class="more" onClick={later}>
            Show later
          </button>
        )}
        {last?.size === 0 && (
          <p class="muted">
            {live
              ? "The agent has printed nothing yet."
              : "The agent printed nothing, or its output is not in this clone."}
          </p>
        )}
      </div>
    </div>
  );
}
