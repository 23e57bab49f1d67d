import type { VNode } from "preact";
import type { FeatureDetail } from "../../src/cli/view/api.ts";
import { featureApi } from "../lib/client.ts";
import { useLive } from "../lib/live.ts";
import { link, webAddress } from "../lib/route.ts";
import { capital } from "../lib/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Section, Tabs } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Increments, Title, wordFor } from "./increments.tsx";
import { Execute, holdsOf, RunNeeds } from "./needs.tsx";

function Stack({ card, stack }: FeatureDetail): VNode {
  const placed = stack.toReversed().flatMap((id) => card.increments.find((each) => each.id === id) ?? []);
  return (
    <ul class="card rows placed">
      {placed.map((increment) => (
        <li key={increment.id} class="line">
          <strong class="grow">
            <Title increment={increment} />
          </strong>
          {webAddress(increment.pr) && (
            <a href={webAddress(increment.pr)} rel="noreferrer">
              Pull request
            </a>
          )}
          <Badge of={wordFor(increment)} />
        </li>
      ))}
    </ul>
  );
}

function Documents({ card, documents, atGate, execution, tab }: FeatureDetail & { tab?: string }): VNode | null {
  // The one at the gate stands above, with its buttons.
  const kinds = (["spec", "plan", "design"] as const).filter((kind) => documents[kind] && kind !== atGate);
  const shown = kinds.find((kind) => kind === (tab ?? (execution && "plan"))) ?? kinds[0];
  const document = shown && documents[shown];
  if (!document) return atGate ? null : <Empty title="No document has been written yet" />;
  return (
    <>
      <Tabs
        label="Documents"
        tabs={kinds.map((kind) => ({
          href: link("features", card.name, kind),
          label: capital(kind),
          current: kind === shown,
        }))}
      />
      <div class="card padded">
        <Markdown tree={document.tree} />
      </div>
    </>
  );
}

export function FeaturePage({ name, tab }: { name: string; tab?: string }): VNode {
  return (
    <Loaded live={useLive<FeatureDetail>(featureApi(name), 2000)}>
      {(detail) => {
        const { card, stack, delivery, execution } = detail;
        return (
          <>
            <header class="head">
              <div>
                <p class="muted">
                  <a href="#/features">Features</a> / {name}
                </p>
                <div class="cluster">
                  <h1>{card.title}</h1>
                  {(holdsOf(card).length > 0 ? holdsOf(card) : [card.phase]).map((word) => (
                    <Badge key={word} of={word} />
                  ))}
                </div>
                {card.stale && <p class="muted">Its spec still says {card.status}.</p>}
              </div>
            </header>
            {card.problem !== null && <p class="trouble">{card.problem}</p>}
            {execution && <Execute {...detail} />}
            {card.run !== null && (
              <RunNeeds name={card.run} title="Its run" card={execution ? { ...card, next_step: null } : card} />
            )}
            {card.increments.length > 0 && (
              <Section title="Increments">
                <Increments {...detail} />
              </Section>
            )}
            {stack.length > 0 && (
              <Section
                title={delivery === "branch" ? "On the feature's branch" : "The stack"}
                note="The newest is on top"
              >
                <Stack {...detail} />
              </Section>
            )}
            <Documents {...detail} tab={tab} />
          </>
        );
      }}
    </Loaded>
  );
}
