import { ciOf, outsideTracker } from "../../config/sections/forge.ts";
import { hasForge } from "../../engine/state.ts";
import { readSettings } from "../../git/repo.ts";
import { BRIEF, detectForge, trackerOf } from "../../run/hosting.ts";
import { checkForge, checkTracker, type Missing } from "../../run/rights.ts";
import { diagnose, type Diagnosis, type Probe } from "./probe.ts";

const warningsOf = (name: string, missing: Missing[]): Diagnosis[] =>
  missing.map(({ what, fix }) => ({ name, status: "warning", detail: what, fix }));

export const probeForge: Probe = async ({ world: { env, ports }, repo, config: given }) => {
  if (!repo || !given) return [];
  const host = { repo, env, ports, gitSettings: await readSettings(repo.git) };
  const config = await detectForge(host, given);

  async function token(): Promise<Diagnosis[]> {
    if (!hasForge(config))
      return [{ name: "forge", status: "ok", detail: "local: the PR is the branch, and needs no token" }];
    const { user, canPush, hasChecks, missing } = await checkForge(host, config);
    const rights = `may read its pull requests and checks${canPush === true ? ", and push" : ""}`;
    const detail = `${config.forge.type ?? ""}: the token is ${user}'s, who ${rights}`;
    const found: Diagnosis[] = [{ name: "forge", status: "ok", detail }, ...warningsOf("forge", missing)];
    if (hasChecks || ciOf(config).none) return found;
    const fix = "if there is no CI for pull requests either, set `ci: none`; a run blocks where no checks appear";
    return [
      ...found,
      { name: "ci", status: "warning", detail: "the default branch's newest commit has no checks", fix },
    ];
  }

  async function tracker(): Promise<Diagnosis[]> {
    const outside = outsideTracker(config);
    if (!outside && !hasForge(config)) return [];
    const missing = await checkTracker(host, config);
    const isListed = !outside || config.tracker?.project !== undefined;
    if (isListed) await (await trackerOf(host, config, BRIEF)).labelled(config.watch.label);
    const name = outside ? { jira: "Jira", linear: "Linear" }[outside] : "the forge";
    const detail = isListed ? `the token may read ${name}'s issues` : `${name} accepts the token`;
    return [{ name: "tracker", status: "ok", detail }, ...warningsOf("tracker", missing)];
  }

  const found = await diagnose("forge", token);
  const isBroken = found.some(({ status }) => status === "problem") && !outsideTracker(config);
  const all = [...found, ...(isBroken ? [] : await diagnose("tracker", tracker))];
  // A forge that is only found from the remote gives way to `local`, so runs of files still work.
  const isOptional = given.forge.type === undefined;
  return all.map((each) =>
    isOptional && each.name === "forge" && each.status === "problem" ? { ...each, status: "warning" } : each,
  );
};
