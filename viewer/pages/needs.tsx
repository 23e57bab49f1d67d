// What a feature needs of a person. That is mostly what one of its increments needs, so it is answered right here.
import type { VNode } from "preact";
import type { Card, FeatureDetail, RunDetail } from "../../src/cli/view/api.ts";
import { runApi } from "../lib/client.ts";
import { useLive } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { Badge } from "../parts/badge.tsx";
import { Loaded } from "../parts/states.tsx";
import { Attention, Buttons } from "../run/controls.tsx";
import { useSender } from "../run/send.tsx";

/** How its increments are held, each way once. */
export const holdsOf = ({ increments }: Card): string[] => [...new Set(increments.flatMap(({ held }) => held ?? []))];

function Controls({ run, title }: { run: RunDetail; title: string }): VNode {
  const sender = useSender(run);
  return (
    <section class="stack" aria-label={title}>
      <div class="cluster">
        <h2>
          <a href={link("runs", run.status.run)}>{title}</a>
        </h2>
        <Badge of={run.status.status} />
        <Buttons run={run} sender={sender} />
      </div>
      {sender.outcome}
      <Attention run={run} sender={sender} />
    </section>
  );
}

function Held({ name, title }: { name: string; title: string }): VNode {
  return (
    <Loaded live={useLive<RunDetail>(runApi(name), 2000)}>
      {(run) => <Controls key={run.id} run={run} title={title} />}
    </Loaded>
  );
}

export function Needs({ card }: { card: Card }): VNode {
  return (
    <>
      {card.increments.map(
        ({ id, title, held, run }) =>
          held && run !== null && <Held key={run} name={run} title={`Increment ${id}: ${title}`} />,
      )}
      {holdsOf(card).length === 0 && card.next_step !== null && (
        <p class="attention plain">
          <span>
            Next: <code>{card.next_step}</code>
          </span>
        </p>
      )}
    </>
  );
}

/** On the page of a feature's own run, in place of controls that could not help an increment. */
export function FeatureNeeds({ run, otherwise }: { run: RunDetail; otherwise: VNode }): VNode {
  return (
    <Loaded live={useLive<FeatureDetail>(`/features/${encodeURIComponent(run.status.run)}`, 4000)}>
      {({ card }) => (holdsOf(card).length > 0 || run.status.reason === null ? <Needs card={card} /> : otherwise)}
    </Loaded>
  );
}
