// What the PR says below the fold: how strong the tests are, what was confined, and what was left out.
import { agentsUnder } from "../../engine/agents.ts";
import type { LeftOut } from "../../engine/events.ts";
import { sandboxUse, type State } from "../../engine/state.ts";
import { type AddedTest, strengthInWords, survivorInWords, type TriedPatch } from "../../engine/strength.ts";
import { plural } from "../../system/text.ts";
import { code, plain } from "../markdown.ts";

function testLine({ verdict }: State, { files, failed, reworked }: AddedTest): string {
  const isThere = verdict?.added?.some((each) => each.files.join() === files.join()) ?? true;
  const since = reworked
    ? ` The tester ${reworked.withdrawn ? "withdrew" : "changed"} it: ${plain(reworked.reason, 600)}`
    : isThere
      ? ""
      : " A person removed it.";
  return `The validator added ${files.map(code).join(", ")}${failed ? ", which failed at first" : ""}.${since}`;
}

function patchLine({ verdict }: State, patch: TriedPatch): string[] {
  const now = verdict?.patches?.find(
    ({ file, from, to }) => file === patch.file && from === patch.from && to === patch.to,
  );
  const what = `A reviewer's wrong version of ${code(patch.file)} (${plain(patch.why, 300)})`;
  if (patch.notTried !== undefined) return [`${what} was not tried, since ${plain(patch.notTried)}.`];
  if (patch.result !== "passes") return patch.result === "refused" ? [`${what} is refused by the tests.`] : [];
  const later = {
    refused: "passed the first tests, and is refused now",
    undecided: "passed the tests, and no longer applies or builds",
    passes: "**passes the tests**",
  };
  return [`${what} ${later[now?.result ?? "passes"]}.`];
}

/** Empty before the strength check has run. */
export function strengthText(state: State): string {
  const { strength, noFaults } = state.verdict ?? {};
  const lines = [
    ...(strength?.survivors ?? []).map(
      (survivor) => `${code(`${survivor.file}:${survivor.line}`)}: ${plain(survivorInWords(survivor))}.`,
    ),
    ...state.addedTests.map((test) => testLine(state, test)),
    ...state.wrongPatches.flatMap((patch) => patchLine(state, patch)),
  ];
  const untried = noFaults === undefined ? "" : `No fault was tried: ${plain(noFaults, 300)}.`;
  const words = strength ? `${strengthInWords(strength).replace("the", "The")}.` : untried;
  return `${words}\n\n${lines.map((line) => `- ${line}`).join("\n")}`.trim();
}

export function sandboxSentences(state: State): string {
  const use = sandboxUse(state) ?? "off";
  if (use === "off") return "The agents ran without a sandbox.";
  if (use === "partly") return "Some of the agents, checks and proofs ran without a sandbox.";
  if (!state.trust)
    return "The agents, checks and proofs ran in a sandbox. The run began under an earlier gantry, which confined neither setup nor the network.";

  const configs = [...state.earlierConfigs, state.config];
  const hosts = [
    ...new Set([...configs.flatMap(({ network }) => (network === "open" ? [] : network.allow)), ...state.allowedHosts]),
  ];
  const paths = new Set(
    configs.flatMap(({ sandboxPaths, agents }) => [
      ...[...(sandboxPaths?.read ?? []), ...(sandboxPaths?.write ?? [])],
      ...Object.values(agents)
        .flatMap(agentsUnder)
        .flatMap(({ folders = [] }) => folders),
    ]),
  );
  const has = (key: "setup" | "services"): boolean => configs.some(({ worktree }) => worktree[key] !== undefined);
  const network = configs.some((config) => config.network === "open")
    ? "with an open network"
    : `that reached only the agents' model hosts, package registries and the project's local services${hosts.length > 0 ? `, and ${hosts.map(code).join(", ")}` : ""}`;
  return [
    `The agents, ${has("setup") ? "setup, " : ""}checks and proofs ran in a sandbox ${network}.`,
    // Their names are the user's own business.
    paths.size > 0 && `The configuration opened ${plural(paths.size, "further path")} to it.`,
    [...paths].some((place) => /docker|podman/.test(place)) && "One is Docker's, through which a process can leave it.",
    has("services") && "The services ran outside it, from the base's files.",
    state.trust.stranger === "withheld" && "The fork's code got no copied file and no passed variable.",
  ]
    .filter(Boolean)
    .join(" ");
}

const REASONS: Record<LeftOut["why"], string> = {
  ignored: "Ignored by git",
  written: "Written by the project's own commands",
  placeholder: "Empty, and named like the placeholders of an agent's sandbox",
  scope: "Outside what its step may write",
  refused: "The validator's tests that gantry refused",
};
const MOST_NAMES = 50;

/** One line for each reason and each commit that keeps such files. */
export function leftOutLines({ leftOut }: State): string[] {
  const groups = new Map<string, string[]>();
  for (const { path, why, kept } of leftOut.values()) {
    const heading = `${REASONS[why]}, ${kept === undefined ? "and too large to keep" : `kept in ${code(kept.slice(0, 10))}`}`;
    groups.set(heading, [...(groups.get(heading) ?? []), path]);
  }
  return [...groups].map(([heading, paths]) => {
    const names = paths.slice(0, MOST_NAMES).map((path) => code(path));
    const more = paths.length > MOST_NAMES ? `, and ${paths.length - MOST_NAMES} more that the record names` : "";
    return `${heading}: ${names.join(", ")}${more}`;
  });
}
