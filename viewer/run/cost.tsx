import type { VNode } from "preact";
import type { RunDetail } from "../../src/cli/view/api.ts";
import { link } from "../lib/route.ts";
import { agent, count, dollars, plural, seat, spent } from "../lib/words.ts";
import { Bar, Table, Tiles } from "../parts/layout.tsx";

const tokens = (value: number | undefined): string => (value ? count(value) : "–");

export function Cost({ run: { status, stays, increments } }: { run: RunDetail }): VNode {
  const { usd, turns, input_tokens, output_tokens, premium_requests } = status.cost;
  const all = stays.flatMap((stay) => stay.turns);
  const max = Math.max(...all.map(({ usage }) => usage?.usd ?? 0), ...increments.map(({ cost }) => cost.usd ?? 0));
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
        {increments.map(({ run, title, cost }) => (
          <tr key={run}>
            <th scope="row">
              <a href={link("runs", run, "cost")}>Increment {title}</a>
            </th>
            <td>{plural(cost.turns, "turn")}</td>
            <td>{tokens(cost.inputTokens)}</td>
            <td>{tokens(cost.outputTokens)}</td>
            <td>
              <Bar value={cost.usd} max={max} label={dollars(cost.usd)} />
            </td>
          </tr>
        ))}
      </Table>
      <p class="muted">These are the agents' own figures. A dash means that none was reported.</p>
    </>
  );
}
