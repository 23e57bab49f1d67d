// config: the checkout's configuration and profiles are valid, so that a PR cannot break them for the next one.
import { TOOL_CHECKS, TOOL_IDS } from "../../config/check-ids.ts";
import { CONFIG_FILE, hasConfig, loadConfig } from "../../config/load.ts";
import { loadPipeline, profileNames } from "../../config/pipelines.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import type { Check, Problem } from "../check.ts";
import { toolsOf } from "../commands/tool.ts";
import { isRendered, renderedProblems } from "./rendered.ts";

async function problemsIn(file: string | undefined, work: () => Promise<Problem[]> | Problem[]): Promise<Problem[]> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [
      { file: /\.gantry\/pipelines\/\S+/.exec(error.message)?.[0] ?? file, message: inFull(error), fix: error.fix },
    ];
  }
}

export const configuration: Check = {
  id: "config",
  title: "Configuration",
  stage: "check",
  profiles: "all",
  async judge({ sources, diff }) {
    if (!sources) return { skipped: "there is no checkout to read" };
    const changed = (await diff?.paths()) ?? [];
    if (changed.length > 0 && !changed.some((path) => path.startsWith(".gantry/"))) {
      if (!isRendered(sources)) return { skipped: "the branch does not change it" };
      // What was wrong before the branch is not its author's to mend.
      const found = await problemsIn(undefined, () => renderedProblems(sources));
      const own = found.filter(({ file = "" }) => changed.includes(file));
      return { summary: "the rendered files", problems: own, notices: found.filter((each) => !own.includes(each)) };
    }
    if (!hasConfig(sources.root)) return { nothingThere: `there is no ${CONFIG_FILE}; gantry init writes one` };

    const known = profileNames(sources);
    const problems = await problemsIn(CONFIG_FILE, async () => {
      const config = loadConfig(sources.root);
      const tools = toolsOf(config);
      const used = [config.profile, ...(config.rules.profiles ?? []), ...Object.keys(config.profiles ?? {})];
      const names = new Set([...known, ...used, ...tools.flatMap(({ profiles = [] }) => profiles)]);
      const inProfile = async (name: string): Promise<Problem[]> => {
        const { checks = [] } = await loadPipeline(sources, name, config);
        return TOOL_IDS.filter(
          (id) => used.includes(name) && checks.includes(id) && !tools.some((tool) => tool.id === id),
        ).map((id) => ({
          file: CONFIG_FILE,
          message: `The profile ${name} lists ${id}, which has no command.`,
          fix: `Add one as checks.${TOOL_CHECKS[id].names[0]}.`,
        }));
      };
      const found = (
        await Promise.all([...names].map((name) => problemsIn(CONFIG_FILE, () => inProfile(name))))
      ).flat();
      // A fault in a specialist or in an extended pipeline shows in every profile.
      return [...new Map(found.map((each) => [each.message.replace(/^.*? is not valid/, ""), each])).values()];
    });
    if (problems.length === 0 && isRendered(sources))
      problems.push(...(await problemsIn(undefined, () => renderedProblems(sources))));
    return { summary: `${CONFIG_FILE} and ${plural(known.length, "profile")}`, problems };
  },
};
