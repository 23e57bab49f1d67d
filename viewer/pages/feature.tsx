import type { VNode } from "preact";
import type { FeatureDetail, Row } from "../../src/cli/view/api.ts";
import { useLive } from "../lib/live.ts";
import { link, webAddress } from "../lib/route.ts";
import { capital } from "../lib/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Section, Table, Tabs } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Increments } from "./increments.tsx";
import { holdsOf, Needs } from "./needs.tsx";

const KINDS = ["spec", "plan", "design"] as const;

function Stack({ card, stack, rows }: FeatureDetail & { rows: Row[] }): VNode {
  const placed = stack.toReversed().flatMap((id) => card.increments.find((each) => each.id === id) ?? []);
  return (
    <Table label="The stack" head={["Increment", "Run", "Status", "Pull request"]}>
      {placed.map(({ id, title, run, pr, progress }) => (
        <tr key={id}>
          <th scope="row">{`${id}. ${title}`}</th>
          <td>{run !== null && <a href={link("runs", run)}>{run}</a>}</td>
          <td>
            <Badge of={rows.find((row) => row.run === run)?.status ?? progress} />
          </td>
          <td>
            {webAddress(pr) ? (
              <a href={webAddress(pr)} rel="noreferrer">
                {pr}
              </a>
            ) : (
              "–"
            )}
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function FeaturePage({ name, tab, rows }: { name: string; tab?: string; rows: Row[] }): VNode {
  return (
    <Loaded live={useLive<FeatureDetail>(`/features/${encodeURIComponent(name)}`, 4000)}>
      {(detail) => {
        const { card, documents, stack, delivery, graph } = detail;
        const kinds = KINDS.filter((kind) => documents[kind]);
        const shown = kinds.find((kind) => kind === tab) ?? kinds[0];
        const document = shown && documents[shown];
        const own = rows.filter(({ run }) => run === card.run);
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
            <Needs card={card} />
            {own.length > 0 && (
              <Section title="Its run">
                <Rows rows={holdsOf(card).length > 0 ? own.map((row) => ({ ...row, reason: null })) : own} />
              </Section>
            )}
            {graph && (
              <Section title="Increments">
                <Increments increments={card.increments} graph={graph} />
              </Section>
            )}
            {stack.length > 0 && (
              <Section
                title={delivery === "branch" ? "On the feature's branch" : "The stack"}
                note="The newest is on top"
              >
                <Stack {...detail} rows={rows} />
              </Section>
            )}
            <Tabs
              label="Documents"
              tabs={kinds.map((kind) => ({
                href: link("features", name, kind),
                label: capital(kind),
                current: kind === shown,
              }))}
            />
            {document ? (
              <div class="card padded">
                <Markdown tree={document.tree} />
              </div>
            ) : (
              <Empty title="No document has been written yet" />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
