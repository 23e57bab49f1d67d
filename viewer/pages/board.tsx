import type { VNode } from "preact";
import type { Card, Row } from "../../src/cli/view/api.ts";
import { isNeedy } from "../lib/inbox.ts";
import { useLive } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { plural } from "../lib/words.ts";
import { Badge, labelOf, toneOf } from "../parts/badge.tsx";
import { Section } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { wordFor } from "./increments.tsx";
import { holdsOf } from "./needs.tsx";

const COLUMNS = ["Spec", "Plan", "Executing", "In review", "Closed"] as const;
const COLUMN_OF: Record<Card["phase"], (typeof COLUMNS)[number]> = {
  designing: "Spec",
  draft: "Spec",
  hardened: "Spec",
  approved: "Plan",
  planning: "Plan",
  planned: "Plan",
  executing: "Executing",
  "in-review": "In review",
  done: "Closed",
  abandoned: "Closed",
} as const;

function FeatureCard({ card, needy }: { card: Card; needy: Row[] }): VNode {
  const { name, title, phase, increments, problem, run } = card;
  const waiting = needy.find((row) => row.run === run);
  const holds = holdsOf(card);
  const words = holds.length > 0 ? holds : [phase, ...(waiting ? [waiting.status] : [])];
  return (
    <a class="card feature" href={link("features", name)} data-row>
      <strong>{title}</strong>
      <span class="muted">
        {name}
        {increments.length > 0 && ` · ${plural(increments.length, "increment")}`}
      </span>
      {increments.length > 0 && (
        <span class="segments">
          {increments.map((each) => (
            <span key={each.id} class={toneOf(wordFor(each))} title={`${each.id}: ${labelOf(wordFor(each))}`} />
          ))}
        </span>
      )}
      <span class="cluster">
        {words.map((word) => (
          <Badge key={word} of={word} />
        ))}
      </span>
      {problem !== null && <span class="reason">{problem}</span>}
    </a>
  );
}

export function Board({ rows }: { rows: Row[] }): VNode {
  const needy = rows.filter(isNeedy);
  return (
    <Loaded live={useLive<Card[]>("/features", 4000)}>
      {(cards) =>
        cards.length === 0 ? (
          <Empty title="No features yet">
            Take an idea to a stack of pull requests with <code>gantry build "an idea"</code>.
          </Empty>
        ) : (
          <div class="board">
            {COLUMNS.map((column) => {
              const own = cards.filter(({ phase }) => COLUMN_OF[phase] === column);
              return (
                <Section key={column} title={column} note={own.length}>
                  {own.map((card) => (
                    <FeatureCard key={card.name} card={card} needy={needy} />
                  ))}
                </Section>
              );
            })}
          </div>
        )
      }
    </Loaded>
  );
}
