import { hasForge } from "../../engine/state.ts";
import { readSettings } from "../../git/repo.ts";
import { remoteOf } from "../../run/context.ts";
import { BRIEF, checkForge, detectForge, forgeOf, trackerOf } from "../../run/hosting.ts";
import { diagnose, type Diagnosis, type Probe } from "./probe.ts";

export const probeForge: Probe = async ({ world: { env, ports }, repo, config: given }) => {
  if (!repo || !given) return [];
  const host = { repo, env, ports, gitSettings: await readSettings(repo.git) };
  const config = await detectForge(host, given);

  async function token(): Promise<Diagnosis[]> {
    if (!hasForge(config))
      return [{ name: "forge", status: "ok", detail: "local: the PR is the branch, and needs no token" }];
    const user = await checkForge(host, config);
    const forge = await forgeOf(host, config, BRIEF);
    // Each read needs a right of its own. A right to write shows only in a write, which doctor does not make.
    await forge.findPull(`${config.branchPrefix}doctor`);
    const head = (await remoteOf(host, config)?.list(["HEAD"]))?.commits.get("HEAD");
    const checks = head === undefined ? [] : await forge.checks(head);
    const { canPush } = await forge.access();
    const rights = `may read its pull requests and checks${canPush === true ? ", and push" : ""}`;
    const ok: Diagnosis = {
      name: "forge",
      status: "ok",
      detail: `${config.forge.type ?? ""}: the token is ${user}'s, who ${rights}`,
    };
    if (checks.length > 0 || config.ci === "none") return [ok];
    const fix = "if there is no CI for pull requests either, set `ci: none`; a run blocks where no checks appear";
    return [ok, { name: "ci", status: "warning", detail: "the default branch's newest commit has no checks", fix }];
  }

  async function tracker(): Promise<Diagnosis[]> {
    const isJira = config.tracker?.type === "jira";
    if (!isJira && !hasForge(config)) return [];
    if (isJira && config.tracker?.project === undefined)
      return [{ name: "tracker", status: "skipped", detail: "Jira is not tried, since tracker.project is not set" }];
    await (await trackerOf(host, config, BRIEF)).labelled(config.watch.label);
    return [
      { name: "tracker", status: "ok", detail: `the token may read ${isJira ? "Jira's" : "the forge's"} issues` },
    ];
  }

  const found = await diagnose("forge", token);
  const isBroken = found.some(({ status }) => status === "problem") && config.tracker?.type !== "jira";
  const all = [...found, ...(isBroken ? [] : await diagnose("tracker", tracker))];
  // A forge that is only found from the remote gives way to `local`, so runs of files still work.
  const isOptional = given.forge.type === undefined;
  return all.map((each) =>
    isOptional && each.name === "forge" && each.status === "problem" ? { ...each, status: "warning" } : each,
  );
};
