import type { VNode } from "preact";
import { capital } from "../lib/words.ts";

const TONES = {
  good: "ready in-review proven passed approved done useful published delivered executed green settled withdrawn",
  bad: "failed blocked damaged crashed unusable rejected blocking upheld useless conflict",
  warn: "awaiting_human asked interrupted paused flaky warned inherited judged deferred weak major open changes_requested test-wrong tests-at-fault rate-limited not_verified not-addressed survivor unreached increment-cancelled",
  busy: "running executing designing planning",
  merged: "merged",
};
const LABELS = new Map([["awaiting_human", "Needs you"]]);

export const toneOf = (word: string): string =>
  Object.entries(TONES).find(([, words]) => words.split(" ").includes(word))?.[0] ?? "plain";

export const labelOf = (word: string): string => LABELS.get(word) ?? capital(word.replace(/[_-]/g, " "));

export function Badge({ of, label = labelOf(of) }: { of: string; label?: string }): VNode {
  return (
    <span class={`badge ${toneOf(of)}`} data-is={of}>
      {label}
    </span>
  );
}
