// Workflows in which an event has a read-only agent write a report.
import type { Config } from "../../config/schema.ts";
import { reach } from "../../engine/graph.ts";
import { type AgentStep, isAgentStep, type Pipeline } from "../../engine/pipeline.ts";
import { UserError } from "../../system/errors.ts";
import { sameWord } from "../../system/text.ts";
import { LAYOUTS, programCalled } from "../agents/all.ts";
import type { Inputs } from "../inputs.ts";
import { file, type Output } from "../output.ts";
import { fill } from "../template.ts";
import { canInstall, ciSystemOf, runnerOf } from "./ci.ts";
import type { Local } from "./local.ts";

const CRONS = new Map([
  ["daily", "23 5 * * *"],
  ["weekly", "23 5 * * 1"],
  ["monthly", "23 5 1 * *"],
]);
const TYPES = ["label", "schedule", "issue-opened", "dependency-pr"];
const BOTS = ["dependabot[bot]", "renovate[bot]"];

const typeOf = (trigger: string): string => trigger.replace(/^ci:|:.*/g, "");
const valuesOf = ({ triggers = [] }: Pipeline, type: string): string[] =>
  triggers.filter((each) => typeOf(each) === type).map((each) => each.slice(type.length + 1));
const anyOf = (field: string, values: string[]): string =>
  values.map((value) => `${field} == '${value.replaceAll("'", "''")}'`).join(" || ");

/** A link that is relative to the prompt's own file would lead nowhere in the job. */
const withoutRelativeLinks = (text: string): string =>
  text
    .replace(/!?\[([^\]\n]*)\]\((?!<?[a-z][a-z\d+.-]*:)(?:[^()\n]|\([^()\n]*\))*\)/gi, "$1")
    .replace(/^ {0,3}\[[^\]\n]+\]:[ \t]*(?![ \t]|<?[a-z][a-z\d+.-]*:).*\n?/gim, "");

function agentSteps(pipeline: Pipeline, type: string): [string, AgentStep][] {
  // A label asks whether a ticket is ready, which is the shaper's question.
  const first = type === "label" ? (pipeline.shape ?? pipeline.start) : pipeline.start;
  return reach(pipeline, [first]).flatMap((name) => {
    const step = pipeline.steps[name];
    return step && isAgentStep(step) ? [[name, step] as [string, AgentStep]] : [];
  });
}

function conditionOf({ pipelines, config }: Inputs, pipeline: Pipeline, type: string): string | undefined {
  if (type === "dependency-pr")
    return anyOf("github.event.pull_request.user.login", [
      ...BOTS,
      ...config.rules.bots.filter((name) => /^[\w[\]-]+$/.test(name)),
    ]);
  if (type !== "label") return undefined;
  const each = valuesOf(pipeline, type).map((label) => {
    const isShared = pipelines.some(
      (other) => other !== pipeline && valuesOf(other, type).some((one) => sameWord(one, label)),
    );
    const chosen = isShared ? ` && contains(github.event.issue.labels.*.name, 'profile:${pipeline.name}')` : "";
    return `(${anyOf("github.event.label.name", [label])}${chosen})`;
  });
  return `github.event.sender.type == 'User' && (${each.join(" || ")})`;
}

function agentOf(config: Config, pipeline: Pipeline, { role }: AgentStep): { package: string; secret: string } {
  const { harness } = config.agents[role] ?? config.agents.default;
  const program = programCalled(harness);
  if (program)
    return { package: LAYOUTS[program].package, secret: config.render.triggers.secret ?? LAYOUTS[program].secret };
  throw new UserError(`the profile ${pipeline.name} has a trigger, and its ${role} uses the ${harness} harness`, {
    why: "gantry cannot take such an agent's shell and edit tools away",
    fix: `choose another agent under agents.${role}, or set profiles.${pipeline.name}.triggers to []`,
  });
}

function workflow(inputs: Inputs, pipeline: Pipeline, type: string, local: Local): Output[] {
  const { config } = inputs;
  const steps = agentSteps(pipeline, type);
  const first = steps[0]?.[1];
  if (!first)
    throw new UserError(`the profile ${pipeline.name} has a trigger, and no agent`, { fix: "remove the trigger" });
  const id = `trigger.${type}.${pipeline.name}`;
  const name = `${type}-${pipeline.name}`;
  const { minutes, turns } = config.render.triggers;
  const common = { [type]: true, profile: pipeline.name, role: first.role, name };
  const prompt = fill(inputs, "trigger.md.txt", {
    ...common,
    fields: [...(pipeline.ticketFields ?? ["Acceptance criteria"]), ...config.rules.ticketFields].join(", "),
    steps: steps.map(([step, { role, prompt: text }]) => ({ step, role, text })),
  });
  const condition = conditionOf(inputs, pipeline, type);
  const text = fill(inputs, "ci/trigger.yml.txt", {
    ...common,
    ...agentOf(config, pipeline, first),
    minutes,
    turns,
    runner: runnerOf(config),
    condition: condition && JSON.stringify(condition),
    crons: valuesOf(pipeline, "schedule").map((when) => CRONS.get(when) ?? when),
    subject: type === "schedule" ? "" : type === "dependency-pr" ? "pull_request" : "issue",
  });
  return [
    file(id, `.github/workflows/gantry-${name}.yml`, text),
    file(id, `.gantry/triggers/${name}.md`, withoutRelativeLinks(local.overlaid(id, prompt))),
  ];
}

export function triggerOutputs(inputs: Inputs, local: Local): Output[] {
  const system = ciSystemOf(inputs.config);
  return inputs.pipelines.flatMap((pipeline) =>
    [...new Set((pipeline.triggers ?? []).map(typeOf))].flatMap((type) => {
      if (type === "command") return [];
      if (system === "github" && TYPES.includes(type))
        return canInstall(inputs) ? workflow(inputs, pipeline, type, local) : [];
      inputs.note(
        `skipped the ${type} trigger of ${pipeline.name}: there is no template for it on ${system ?? "no CI"}`,
      );
      return [];
    }),
  );
}
