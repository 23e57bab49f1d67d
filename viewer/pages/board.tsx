import type { VNode } from "preact";
import type { Card, Row } from "../../src/cli/view/api.ts";
import { useLive } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { plural } from "../lib/words.ts";
import { Badge, toneOf } from "../parts/badge.tsx";
import { Section } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { needingYou } from "./inbox.tsx";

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
  return (
    <a class="card feature" href={link("features", name)} data-row>
      <strong>{title}</strong>
      <span class="muted">
        {name}
        {increments.length > 0 && ` · ${plural(increments.length, "increment")}`}
      </span>
      {increments.length > 0 && (
        <span class="segments">
          {increments.map(({ id, progress }) => (
            <span key={id} class={toneOf(progress)} title={`${id}: ${progress}`} />
          ))}
        </span>
      )}
      <span class="cluster">
        <Badge of={phase} />
        {waiting && <Badge of={waiting.status} />}
      </span>
      {problem !== null && <span class="reason">{problem}</span>}
    </a>
  );
}

export function Board({ rows }: { rows: Row[] }): VNode {
  const needy = needingYou(rows);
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
