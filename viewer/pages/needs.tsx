// What a run needs of a person, wherever it is shown. A feature mostly needs what one of its increments does.
import type { VNode } from "preact";
import type { Card, FeatureDetail, RunDetail } from "../../src/cli/view/api.ts";
import { featureApi, runApi } from "../lib/client.ts";
import { useLive } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { plural, spent } from "../lib/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Loaded } from "../parts/states.tsx";
import { Attention, type Controls, Next, useControls } from "../run/controls.tsx";
import { usePoster } from "../run/send.tsx";

/** How its increments are held up, each way once. */
export const holdsOf = ({ increments, phase }: Card): string[] =>
  phase === "abandoned"
    ? []
    : [
        ...new Set(
          increments.flatMap(({ held, progress }) => held ?? (progress === "cancelled" ? "increment-cancelled" : [])),
        ),
      ];

/** Only where the plan is on the screen, since the request names that text. */
export function Execute({ card, execution, documents }: FeatureDetail): VNode {
  const { post, busy, outcome } = usePoster(featureApi(card.name, "/execution"));
  return (
    <div class="attention stack busy">
      <p>
        {execution === "again"
          ? "Executing the plan again builds the cancelled increment anew, and keeps the others."
          : "The plan below waits to be built."}
      </p>
      <div class="cluster">
        <button class="primary" disabled={busy} onClick={() => void post({ seen: documents.plan?.digest }, "Started.")}>
          {execution === "again" ? "Execute again" : "Execute"}
        </button>
        {execution === "first" && card.next_step !== null && <Next step={card.next_step} label="Or in a terminal" />}
      </div>
      {outcome}
    </div>
  );
}

function HeldIncrements({ run, card }: { run: RunDetail; card: Card }): VNode {
  const held = card.increments.filter((each) => each.held !== null);
  return (
    <>
      {held.map(
        ({ id, title, run: name }) =>
          name !== null && <RunNeeds key={name} name={name} title={`Increment ${id}: ${title}`} />,
      )}
      {held.length === 0 && run.status.status === "ready" && card.next_step !== null && <Next step={card.next_step} />}
    </>
  );
}

/** Without `card`, a feature's is fetched. */
export function Needs({ run, controls, card }: { run: RunDetail; controls: Controls; card?: Card }): VNode {
  if (run.feature && !card) return <WithCard run={run} controls={controls} />;
  // The feature's own reason would only repeat theirs, and its buttons could not help them.
  const isTheirs = card !== undefined && run.cause === "children" && card.increments.some(({ held }) => held);
  return (
    <>
      {controls.panel}
      {!isTheirs && <Attention run={run} sender={controls.sender} />}
      {card && <HeldIncrements run={run} card={card} />}
    </>
  );
}

function WithCard({ run, controls }: { run: RunDetail; controls: Controls }): VNode {
  return (
    <Loaded live={useLive<FeatureDetail>(featureApi(run.status.run), 4000)}>
      {({ card }) => <Needs run={run} controls={controls} card={card} />}
    </Loaded>
  );
}

interface Props {
  title?: string;
  card?: Card;
}

function Controlled({ run, title, card }: Props & { run: RunDetail }): VNode {
  const controls = useControls(run);
  const { status, cost, run: name } = run.status;
  return (
    <section class="needs" aria-label={title ?? name}>
      <div class="cluster">
        {title !== undefined && (
          <div class="cluster grow">
            <h2>
              <a href={link("runs", name)}>{title}</a>
            </h2>
            <Badge of={status} />
            <span class="muted">
              {plural(cost.turns, "turn")}
              {cost.usd !== null && `, ${spent(cost.usd, cost.unpriced_turns)}`}
            </span>
          </div>
        )}
        {controls.buttons}
      </div>
      <Needs run={run} controls={controls} card={card} />
    </section>
  );
}

/** A run's buttons, questions and gates, away from its own page. */
export function RunNeeds({ name, ...props }: Props & { name: string }): VNode {
  return (
    <Loaded live={useLive<RunDetail>(runApi(name), 1000)}>
      {(run) => <Controlled key={run.id} run={run} {...props} />}
    </Loaded>
  );
}
