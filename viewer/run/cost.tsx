import type { VNode } from "preact";
import type { RunDetail } from "../../src/cli/view/api.ts";
import { link } from "../lib/route.ts";
import { agent, count, dollars, seat, spent } from "../lib/words.ts";
import { Bar, Table, Tiles } from "../parts/layout.tsx";

const tokens = (value: number | undefined): string => (value ? count(value) : "–");

export function Cost({ run: { status, stays } }: { run: RunDetail }): VNode {
  const { usd, turns, input_tokens, output_tokens, premium_requests } = status.cost;
  const all = stays.flatMap((stay) => stay.turns);
  const max = Math.max(...all.map(({ usage }) => usage?.usd ?? 0));
  const premium: Record<string, string> = premium_requests > 0 ? { "Premium requests": count(premium_requests) } : {};
  return (
    <>
      <Tiles
        figures={{
          Cost: spent(usd, status.cost.unpriced_turns),
          Turns: count(turns),
          "Tokens in": tokens(input_tokens),
          "Tokens out": tokens(output_tokens),
          ...premium,
        }}
      />
      <Table label="Cost of each turn" head={["Turn", "Agent", "Tokens in", "Tokens out", "Cost"]}>
        {all.map((turn) => (
          <tr key={turn.turn}>
            <th scope="row">
              <a href={link("runs", status.run, "turns", turn.turn)}>
                {turn.turn}. {seat(turn)}
              </a>
            </th>
            <td>{agent(turn)}</td>
            <td>{tokens(turn.usage?.inputTokens)}</td>
            <td>{tokens(turn.usage?.outputTokens)}</td>
            <td>
              <Bar value={turn.usage?.usd ?? null} max={max} label={dollars(turn.usage?.usd)} />
            </td>
          </tr>
        ))}
      </Table>
      <p class="muted">These are the agents' own figures. A dash means that none was reported.</p>
    </>
  );
}
