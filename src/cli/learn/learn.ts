// `gantry learn`: an agent proposes lessons from what sent work back, and gantry tests them on the commits of that time.
import { parse } from "yaml";
import { CONFIG_FILE, loadConfig, withUserAgents } from "../../config/load.ts";
import { agentFor } from "../../engine/agents.ts";
import { gantryFolder, readSettings } from "../../git/repo.ts";
import { listTree, readFiles } from "../../git/trees.ts";
import { RECENT_COMMITS } from "../../judge/commands/lesson.ts";
import { toolsOf } from "../../judge/commands/tool.ts";
import { openRuns } from "../../operations/team.ts";
import { notesAt } from "../../planning/memory.ts";
import { staleNotes } from "../../planning/stale-notes.ts";
import { readSetbacks, type RunHistory } from "../../run/setbacks.ts";
import { askAgent } from "../../steps/ask.ts";
import { digest } from "../../steps/forge/comments.ts";
import { Notes } from "../../steps/forge/notes.ts";
import { UserError } from "../../system/errors.ts";
import { clip, oneLine, plural } from "../../system/text.ts";
import type { Trees } from "../../workspace/trees.ts";
import { baseOf } from "../doctor/base.ts";
import { readRecords } from "../read-records.ts";
import { requireSandbox, withTemporaryTrees } from "../temporary-trees.ts";
import type { Terminal } from "../terminal.ts";
import { EXIT, type World } from "../world.ts";
import { Admission, handoff, type Lesson, MOST_LESSONS, type Proposed } from "./admit.ts";
import { commitLessons, type Place, proposeLessons } from "./branch.ts";
import { type Briefing, briefingOf, MOST_BRIEFING } from "./briefing.ts";

/** In characters: the checks and notes that there are already. */
const MOST_KNOWN = 10_000;

interface Options {
  /** A branch that an earlier call made, or true for this call's. */
  pr?: string | true;
  team?: boolean;
  yes?: boolean;
  json?: boolean;
}

async function propose(place: Place, trees: Trees, briefing: Briefing, known: string[]): Promise<Proposed[]> {
  const agent = agentFor({ agents: {}, config: place.config }, "developer");
  const view = {
    setbacks: briefing.lines.join("\n"),
    leftOut: briefing.leftOut > 0 && plural(briefing.leftOut, "more setback"),
    known: clip(known.map((line) => `- ${oneLine(line, 400)}`).join("\n"), MOST_KNOWN),
    recent: RECENT_COMMITS,
    most: MOST_LESSONS,
  };
  let unusable: string | undefined;
  for (const attempt of [1, 2]) {
    const task = {
      step: "learn",
      view: { ...view, unusable },
      handoff,
      attempt,
      setup: true,
      blocked: "the agent could not go on",
    };
    const reply = await askAgent(trees, place.assets, agent, task);
    if ("handoff" in reply) return reply.handoff.lessons;
    unusable = oneLine(reply.unusable, 1000);
  }
  throw new UserError("the agent gave no usable answer", {
    why: trees.workspace.secrets.mask(unusable ?? ""),
    fix: "run it again",
  });
}

async function lessonsFrom(
  world: World,
  place: Place,
  runs: RunHistory[],
  briefing: Briefing,
  yes: boolean,
): Promise<Lesson[]> {
  const { repo, base, config } = place;
  const { terminal } = world;
  const notes = await notesAt(repo.git, base);
  const stale = await staleNotes(repo.git, base, notes);
  const standing = [...notes].flatMap(([file, note]) => (stale.has(file) ? [] : note));
  const [committed] = await readFiles(repo.git, base, [CONFIG_FILE]);
  const onBase = (parse(committed ?? "") as { checks?: object } | null)?.checks ?? {};
  const known = {
    files: await listTree(repo.git, base),
    notes: standing,
    checks: Object.keys({ ...onBase, ...config.checks }),
  };
  const person = { canAsk: terminal.canAsk, confirm: (question: string) => terminal.confirm(question), yes };
  const asked = new Notes(gantryFolder(repo, "learn.json"));

  const lessons = await withTemporaryTrees(world, repo, "learn", place, async (trees) => {
    const admission = new Admission(trees, new Map(runs.map((each) => [each.run, each])), known, person);
    const told = [
      ...toolsOf(config).map(({ name, run }) => `The check ${name}: ${run}`),
      ...standing.map(({ scope, text }) => `A note on ${scope.join(", ")}: ${text}`),
    ];
    const found: Lesson[] = [];
    if (briefing.lines.length > 0) terminal.note(`The agent reads ${plural(briefing.lines.length, "setback")}.`);
    for (const each of briefing.lines.length > 0 ? await propose(place, trees, briefing, told) : []) {
      if (each.check) terminal.note("Trying a check on the mistakes, their corrections and the base's history.");
      found.push(await admission.lesson(each));
    }
    const held = runs
      .flatMap(({ heldNotes }) => heldNotes)
      .filter(({ paths, text }) => !asked.when(digest(text)) && !admission.whyNotKept({ scope: paths, text }));
    for (const note of held.slice(0, MOST_LESSONS)) {
      found.push(await admission.note(note, true));
      if (person.canAsk && !found.at(-1)?.admitted) asked.note(digest(note.text));
    }
    return found;
  });
  return [
    ...lessons,
    ...[...stale].map(([file, why]) => ({ summary: `Remove the note ${file}`, admitted: true, why, removes: file })),
  ];
}

function show(terminal: Terminal, lessons: readonly Lesson[], branch: string | null, url: string | null): void {
  for (const { summary, admitted, why, check } of lessons) {
    terminal.out(admitted ? ["green", "admitted"] : ["yellow", "refused "], `  ${summary}`);
    if (check) terminal.out(`          ${check.name}: ${oneLine(check.run, 300)}`);
    terminal.out(["dim", `          ${why}`]);
  }
  if (branch === null) terminal.out(lessons.length > 0 ? "\nNothing was admitted." : "There is nothing to learn yet.");
  else if (url !== null) terminal.out(`\nOpened ${url}`);
  else terminal.out(`\nRead it with git show ${branch}. Then merge it, or open a PR: gantry learn --pr ${branch}`);
}

export async function learn(world: World, options: Options): Promise<number> {
  const { terminal, env, ports, assets } = world;
  const repo = await openRuns(world, options);
  const config = withUserAgents(loadConfig(repo.root), env);
  const { branch: baseBranch, commit: base } = await baseOf(world, repo, config, (text) => terminal.advise(text));
  const place = { repo, env, ports, assets, config, base, baseBranch, gitSettings: await readSettings(repo.git) };
  if (typeof options.pr === "string") {
    const url = await proposeLessons(place, options.pr);
    if (options.json) terminal.json({ branch: options.pr, pr_url: url });
    else terminal.out(`Opened ${url}`);
    return EXIT.done;
  }

  await requireSandbox(world, config);
  const runs = readRecords(terminal, repo, readSetbacks).found;
  const briefing = briefingOf(runs);
  const leftOut = { no_room: briefing.leftOut, strangers: runs.reduce((sum, { untrusted }) => sum + untrusted, 0) };
  if (leftOut.no_room > 0)
    terminal.advise(
      `left out ${plural(leftOut.no_room, "setback")}, the rarest and oldest, since the agent gets ${MOST_BRIEFING} characters of them at most`,
    );
  if (leftOut.strangers > 0)
    terminal.advise(`left out ${plural(leftOut.strangers, "setback")} from runs whose ticket or code is a stranger's`);

  const lessons = await lessonsFrom(world, place, runs, briefing, options.yes ?? false);
  const admitted = lessons.filter((each) => each.admitted);
  const branch = admitted.length > 0 ? await commitLessons(place, admitted) : null;
  const url = options.pr && branch !== null ? await proposeLessons(place, branch) : null;
  const told = lessons.map(({ summary, admitted, why }) => ({ summary, admitted, why }));
  if (options.json) terminal.json({ branch, pr_url: url, lessons: told, left_out: leftOut });
  else show(terminal, lessons, branch, url);
  return EXIT.done;
}
