// K18: the personas file is well formed, and plans name only personas and job stories that it has.
import { HOMES } from "../../planning/documents.ts";
import { checkReferences, parsePersonas, PERSONAS_FILE } from "../../planning/personas.ts";
import { textIn } from "../../planning/store.ts";
import { plural } from "../../system/text.ts";
import { Page } from "../../tickets/page.ts";
import { type Check, storeOf } from "../check.ts";

export const personas: Check = {
  id: "K18",
  title: "Persona references",
  stage: "check",
  reads: [...HOMES, PERSONAS_FILE],
  takesPerson: true,
  profiles: "all",
  async judge(subject) {
    const store = storeOf(subject);
    const [text, plans] = store
      ? [await textIn(store, PERSONAS_FILE), await store.under(HOMES.map((home) => `${home}/plans`))]
      : [];
    const known = text === undefined ? { names: [], stories: [], faults: [] } : parsePersonas(text);
    const read = [...(plans ?? [])].map(([file, plan]) => ({ file, ...checkReferences(new Page(plan, file), known) }));
    const problems = [
      ...known.faults.map((fault) => ({ ...fault, file: PERSONAS_FILE, fix: "Correct the file." })),
      ...read.flatMap(({ file, faults }) =>
        faults.map((fault) => ({ ...fault, file, fix: "Add it there, or correct the plan." })),
      ),
    ];
    const notices = read.flatMap(({ file, unread }) => unread.map((fault) => ({ ...fault, file })));
    if (text === undefined && problems.length + notices.length === 0)
      return { skipped: `there is no ${PERSONAS_FILE}` };
    return { summary: `${plural(known.names.length, "persona")}, ${plural(read.length, "plan")}`, problems, notices };
  },
};
