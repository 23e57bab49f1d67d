import type { VNode } from "preact";
import type { Group, Stats } from "../../src/cli/stats/tally.ts";
import { useLive } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { count, decimal, dollars, percent } from "../lib/words.ts";
import { Bar, Section, Table, Tiles } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { NoRuns } from "./inbox.tsx";

function Chart({ by, groups, note }: { by: string; groups: Group[]; note?: string }): VNode {
  const max = (key: "usd_per_run" | "mean_rounds"): number => Math.max(...groups.map((group) => group[key] ?? 0));
  return (
    <Section title={`By ${by.toLowerCase()}`} note={note}>
      <div class="chart">
        <Table
          label={`By ${by.toLowerCase()}`}
          head={[by, "Runs", "Cost", "Cost for each run", "Mean rounds", "First pass"]}
        >
          {groups.map(({ name, runs, usd, usd_per_run, mean_rounds, first_pass_rate }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{count(runs)}</td>
              <td>{dollars(usd)}</td>
              <td>
                <Bar value={usd_per_run} max={max("usd_per_run")} label={dollars(usd_per_run)} />
              </td>
              <td>
                <Bar value={mean_rounds} max={max("mean_rounds")} label={decimal(mean_rounds)} tone="warn" />
              </td>
              <td>
                <Bar value={first_pass_rate} max={1} label={percent(first_pass_rate)} tone="good" />
              </td>
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}

function Catches({ catches }: Pick<Stats, "catches">): VNode {
  if (catches.length === 0) return <Empty title="No check or reviewer has sent work back yet" />;
  return (
    <Table label="Which checks catch what" head={["Caught by", "Times", "Runs", "Latest"]}>
      {catches.map(({ name, count: times, runs, latest }) => (
        <tr key={name}>
          <th scope="row">{name}</th>
          <td>
            <Bar value={times} max={catches[0]?.count ?? 0} label={count(times)} tone="bad" />
          </td>
          <td>{count(runs)}</td>
          <td class="wide">
            {latest.map(({ run, what }, index) => (
              <div key={index}>
                <a href={link("runs", run, "findings")}>{run}</a> <span class="muted">{what}</span>
              </div>
            ))}
          </td>
        </tr>
      ))}
    </Table>
  );
}

function Learnt({ learnt }: Pick<Stats, "learnt">): VNode {
  const head = ["Check", "Runs", "Caught", "Seconds", "First pass without it", "First pass with it"];
  return (
    <Section title="Learnt checks">
      <Table label="Learnt checks" head={head}>
        {learnt.map((each) => (
          <tr key={each.name}>
            <th scope="row">{each.name}</th>
            <td>{count(each.runs)}</td>
            <td>{count(each.caught)}</td>
            <td>{decimal(each.seconds)}</td>
            <td>{percent(each.first_pass_rate_without)}</td>
            <td>{percent(each.first_pass_rate_with)}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

export function StatsPage(): VNode {
  return (
    <Loaded live={useLive<Stats>("/stats", 5000)}>
      {({ total, by_agent, by_model, by_profile, by_feature, catches, learnt, damaged }) =>
        total.runs === 0 ? (
          <NoRuns />
        ) : (
          <>
            <Tiles
              figures={{
                Runs: count(total.runs),
                "First pass": percent(total.first_pass_rate),
                "Mean rounds": decimal(total.mean_rounds),
                Cost: dollars(total.usd),
              }}
            />
            <Chart
              by="Agent"
              groups={by_agent}
              note="The cost of its own turns, and the rounds of runs whose code it wrote"
            />
            <Chart by="Model" groups={by_model} />
            <Chart by="Profile" groups={by_profile} />
            {by_feature.length > 0 && <Chart by="Feature" groups={by_feature} note="Its planning and its increments" />}
            <Section title="Which checks catch what">
              <Catches catches={catches} />
            </Section>
            {learnt.length > 0 && <Learnt learnt={learnt} />}
            {damaged.length > 0 && <p class="muted">Left out, as their records cannot be read: {damaged.join(", ")}</p>}
          </>
        )
      }
    </Loaded>
  );
}
