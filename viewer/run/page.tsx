import type { ComponentChildren, VNode } from "preact";
import type { Document, RunDetail } from "../../src/cli/view/api.ts";
import { runApi } from "../lib/client.ts";
import { useLive, useNow } from "../lib/live.ts";
import { link, webAddress } from "../lib/route.ts";
import { capital, duration, plural, seat, spent } from "../lib/words.ts";
import { Needs } from "../pages/needs.tsx";
import { Badge } from "../parts/badge.tsx";
import { Said, Section, Tabs } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Loaded } from "../parts/states.tsx";
import { isOver, useControls } from "./controls.tsx";
import { Cost } from "./cost.tsx";
import { Findings } from "./findings.tsx";
import { Pipeline } from "./pipeline.tsx";
import { Report } from "./report.tsx";
import { Review } from "./review.tsx";
import type { Sender } from "./send.tsx";
import { Timeline } from "./timeline.tsx";
import { Transcript } from "./transcript.tsx";
import { TurnView } from "./turn.tsx";

const TABS = ["overview", "changes", "findings", "timeline", "cost", "ticket"];

function Ticket({ name }: { name: string }): VNode {
  return (
    <Loaded live={useLive<Document>(runApi(name, "/ticket"), 10_000)}>
      {({ tree }) => (
        <div class="card padded">
          <Markdown tree={tree} />
        </div>
      )}
    </Loaded>
  );
}

function Overview({ run }: { run: RunDetail }): VNode {
  const now = useNow(1000);
  const showsCriteria = run.cause === "gate" && !run.verdict && run.status.choices.length > 0;
  const atWork = run.stays.at(-1)?.turns.filter(({ end }) => !end) ?? [];
  return (
    <>
      {atWork.map((turn) => (
        <Section key={`${run.id} ${turn.turn}`} title={`At work: ${seat(turn)}`} note={`the ${turn.role}`}>
          <div class="brief">
            <Transcript api={runApi(run.status.run, `/transcript?turn=${turn.turn}`)} live />
          </div>
        </Section>
      ))}
      {run.status.at_work.map(({ command, since }) => (
        <p key={`${since} ${command}`} class="muted" role="status">
          At work for {duration(now - Date.parse(since))}: <code>{command}</code>
        </p>
      ))}
      {!showsCriteria && <Report run={run} />}
    </>
  );
}

const Stale = ({ children }: { children: ComponentChildren }): VNode => (
  <p class="attention warn" role="note">
    {children}
  </p>
);

function Body({ run, sender, parts: [tab, number, part] }: { run: RunDetail; sender: Sender; parts: string[] }): VNode {
  const { run: name, head } = run.status;
  switch (tab) {
    case "turns":
      return <TurnView run={run} number={number} tab={part} />;
    case "timeline":
      return <Timeline run={run} />;
    case "findings":
      return <Findings run={run} />;
    case "changes":
      return (
        <>
          {run.stale.branch && (
            <Stale>
              The branch has moved since. These are its changes at {head.slice(0, 10)}, as the run last saw them.
            </Stale>
          )}
          <Review run={run} sender={sender} view={number} />
        </>
      );
    case "cost":
      return <Cost run={run} />;
    case "ticket":
      return (
        <>
          {run.stale.ticket && (
            <Stale>The ticket has been edited since. This is the text that the run last read.</Stale>
          )}
          <Ticket name={name} />
        </>
      );
    default:
      return <Overview run={run} />;
  }
}

function Elsewhere({ run: { status } }: { run: RunDetail }): VNode {
  return (
    <section class="attention busy" aria-label="Where it is">
      <p>This run is another clone's, as of its last push. Its transcripts and pictures are there.</p>
      {status.reason !== null && <Said text={capital(status.reason)} />}
    </section>
  );
}

function Run({ run, parts, stale }: { run: RunDetail; parts: string[]; stale: boolean }): VNode {
  const { status } = run;
  const controls = useControls(run);
  const current = parts[0] === "turns" ? "timeline" : (TABS.find((tab) => tab === parts[0]) ?? "overview");
  const feature = run.feature ? status.run : run.parent;
  const pull = webAddress(status.pr_url);
  return (
    <>
      <header class="head">
        <div>
          <p class="muted">
            <a href="#/runs">Runs</a> / {status.run}
            {run.report.title !== status.title && `: ${status.title}`}
          </p>
          <div class="cluster">
            <h1>{run.report.title}</h1>
            <span role="status">
              <Badge of={stale ? "unknown" : status.status} />
            </span>
          </div>
          <p class="muted meta">
            <span>
              <code>{status.branch}</code> into <code>{run.baseBranch}</code>
            </span>
            <span>{status.profile}</span>
            <span>
              round {status.round} of {status.max_rounds}
            </span>
            <span>{plural(status.cost.turns, "turn")}</span>
            {status.cost.usd !== null && <span>{spent(status.cost.usd, status.cost.unpriced_turns)}</span>}
            {status.sandbox !== null && <span>sandbox {status.sandbox}</span>}
          </p>
        </div>
        <div class="cluster">
          {feature !== null && !status.read_only && (
            <a class="button" href={link("features", feature)}>
              Feature
            </a>
          )}
          {pull && (
            <a class="button" href={pull} rel="noreferrer">
              Pull request
            </a>
          )}
          {!status.read_only && controls.buttons}
        </div>
      </header>
      {status.read_only ? <Elsewhere run={run} /> : <Needs run={run} controls={controls} />}
      <div class="columns">
        <div class="flow">
          <Tabs
            label="This run"
            tabs={TABS.map((tab) => ({
              href: link("runs", status.run, tab),
              label: capital(tab),
              current: tab === current,
              count: tab === "findings" ? run.findings.length : 0,
            }))}
          />
          <Body run={run} sender={controls.sender} parts={parts} />
        </div>
        {current !== "changes" && (
          <Section title="Pipeline">
            <Pipeline graph={run.graph} status={stale ? { ...status, status: "interrupted" } : status} />
          </Section>
        )}
      </div>
    </>
  );
}

export function RunPage({ name, parts }: { name: string; parts: string[] }): VNode {
  const live = useLive<RunDetail>(runApi(name), (run) => (isOver(run) ? 2000 : 700));
  return (
    <Loaded live={live}>
      {(run) => <Run key={run.id} run={run} parts={parts} stale={live.problem !== undefined} />}
    </Loaded>
  );
}
