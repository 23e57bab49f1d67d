import type { Hosting } from "../../ports/hosting.ts";
import { azureForge } from "../azure/forge.ts";
import { azureTracker } from "../azure/tracker.ts";
import { giteaForge } from "../gitea/forge.ts";
import { giteaTracker } from "../gitea/tracker.ts";
import { githubForge } from "../github/forge.ts";
import { githubTracker } from "../github/tracker.ts";
import { gitlabForge } from "../gitlab/forge.ts";
import { gitlabTracker } from "../gitlab/tracker.ts";
import { jiraTracker } from "../jira/tracker.ts";
import { linearTracker } from "../linear/tracker.ts";
import { detect } from "./detect.ts";
import { readIssue } from "./ticket.ts";

const FORGES = { local: undefined, github: githubForge, gitlab: gitlabForge, gitea: giteaForge, azure: azureForge };
const TRACKERS = {
  local: undefined,
  github: githubTracker,
  gitlab: gitlabTracker,
  gitea: giteaTracker,
  azure: azureTracker,
  jira: jiraTracker,
  linear: linearTracker,
};

export const hosting: Hosting = {
  detect,
  readIssue,
  forge: (site, patience) => FORGES[site.config.forge.type ?? "local"]?.(site, patience),
  tracker(site, patience) {
    const { tracker: { type = "forge" } = {}, forge } = site.config;
    return TRACKERS[type === "forge" ? (forge.type ?? "local") : type]?.(site, patience);
  },
};
