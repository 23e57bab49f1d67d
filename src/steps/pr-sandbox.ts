// What the PR says was confined. After a reload, it says the loosest of what the run has had.
import { sandboxUse, type State } from "../engine/state.ts";
import { plural } from "../system/text.ts";
import { code } from "./markdown.ts";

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
      ...Object.values(agents).flatMap(({ folders = [] }) => folders),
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
