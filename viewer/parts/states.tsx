// What stands in for content that is not there.
import type { ComponentChildren, VNode } from "preact";
import type { Problem } from "../../src/cli/view/api.ts";
import type { Live } from "../lib/live.ts";
import { capital } from "../lib/words.ts";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="card empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Trouble({ problem: { what, why, fix } }: { problem: Problem }): VNode {
  return (
    <div class="trouble" role="alert">
      <strong>{what.startsWith("gantry") ? what : capital(what)}</strong>
      {why && <p>{capital(why)}.</p>}
      <p>{capital(fix)}.</p>
    </div>
  );
}

export function Loaded<T>({ live, children }: { live: Live<T>; children: (data: T) => ComponentChildren }): VNode {
  return (
    <>
      {live.problem && <Trouble problem={live.problem} />}
      {live.data === undefined ? !live.problem && <p class="loading">Loading…</p> : children(live.data)}
    </>
  );
}
