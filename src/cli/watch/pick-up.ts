// Which labelled issues may start. Anybody can write an issue; the label is a maintainer's word for its text.
import type { Config } from "../../config/schema.ts";
import { essence } from "../../engine/ticket.ts";
import { ServiceError } from "../../ports/hosting.ts";
import { type Issue, type Labelling, ticketText, type Tracker } from "../../ports/tracker.ts";
import { digest, hasKey } from "../../steps/forge/comments.ts";
import { createOnce, type PostingContext } from "../../steps/forge/once.ts";
import { isMaintainer } from "../../steps/forge/session.ts";
import { code } from "../../steps/markdown.ts";
import { fillTemplate } from "../../steps/template.ts";

export interface Lookout extends PostingContext {
  config: Config;
  tracker: Tracker;
  label: string;
  assets: string;
  say: (name: string, text: string) => void;
}

const WAITS_FOR = /^[\s>*_-]*(?:blocked by|depends on)\b(.*)$/gim;

async function blockersOf({ tracker }: Lookout, issue: Issue): Promise<string[]> {
  const words = [...issue.text.matchAll(WAITS_FOR)].flatMap(([, rest = ""]) => rest.split(/[\s,;()<>[\]*]+/));
  // A bare number may be a version or a count.
  const named = words
    .filter((word) => /[#-]\d|\/\d/.test(word))
    .flatMap((word) => tracker.identify(word.replace(/[.:]+$/, "")) ?? []);
  const open = new Set(await tracker.blockers(issue.id));
  // "Depends on UTF-8" has the form of a key.
  const unlessUnknown = (error: unknown): false => {
    if (error instanceof ServiceError && error.status === 404) return false;
    throw error;
  };
  for (const id of named.slice(0, 50))
    if (id !== issue.id && (await tracker.isOpen(id).catch(unlessUnknown))) open.add(id);
  return [...open];
}

/** Why the label does not stand for the text as it is now, if it does not. */
async function doubtAbout(lookout: Lookout, issue: Issue, { at, edited }: Labelling): Promise<string | undefined> {
  const { notes, tracker, config } = lookout;
  const labelling = `vouched ${issue.id} ${at}`;
  const text = `${labelling} ${digest(essence(ticketText(issue)))}`;
  if (notes.when(text) !== undefined) return undefined;
  if (edited === true || notes.when(labelling) !== undefined) {
    // Later activity, gantry's own comment too, can hide an edit from a tracker with no history.
    notes.once(labelling);
    return "its text has changed since it was labelled";
  }
  // Only its author and maintainers can edit an issue.
  if (edited === undefined && !(await isMaintainer(config, tracker.thread(issue.id), issue.author, () => undefined)))
    return "it has been updated since it was labelled, and the tracker does not say whether its text was";
  notes.note(text);
  notes.note(labelling);
  return undefined;
}

/** The issue must have been read before this call, so that no edit can fall between the check and the text. */
export async function mayStart(lookout: Lookout, issue: Issue, labelledAfter: number): Promise<boolean> {
  const { tracker, config, label, say } = lookout;
  const thread = tracker.thread(issue.id);
  const labelling = await tracker.labelling(issue.id, label);
  if (!labelling || labelling.at <= labelledAfter) return false;
  if (!(await isMaintainer(config, thread, labelling.by, (text) => say(issue.name, text)))) {
    say(issue.name, `not started: ${labelling.by.name}, who labelled it, has no write access`);
    return false;
  }
  const why = await doubtAbout(lookout, issue, labelling);
  if (why !== undefined) {
    say(issue.name, `not started: ${why}`);
    const key = `held-${digest(`${issue.id} ${labelling.at}`)}`;
    const look = async (): Promise<unknown> => (await thread.list()).find((each) => each.mine && hasKey(each, key));
    await createOnce(lookout, key, look, () =>
      thread.add(key, fillTemplate(lookout.assets, "held.md", { why, label: code(label) }).trim()),
    );
    return false;
  }
  const blockers = await blockersOf(lookout, issue);
  if (blockers.length > 0) say(issue.name, `waits for ${blockers.join(", ")}`);
  return blockers.length === 0;
}
