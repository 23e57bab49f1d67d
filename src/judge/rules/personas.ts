// K18: the personas file is well formed, and plans name only personas and job stories that it has.
import { CORNERSTONE_CONFIG, cornerstoneFiles, USUAL_PLANS } from "../../planning/cornerstone.ts";
import { HOMES } from "../../planning/documents.ts";
import { checkReferences, CORNERSTONE_PERSONAS, PERSONAS_FILE, personasIn } from "../../planning/personas.ts";
import { textIn } from "../../planning/store.ts";
import { plural } from "../../system/text.ts";
import { Page } from "../../tickets/page.ts";
import { type Check, storeOf } from "../check.ts";

export const personas: Check = {
  id: "K18",
  title: "Persona references",
  stage: "check",
  reads: [...HOMES, CORNERSTONE_PERSONAS, USUAL_PLANS],
  takesPerson: true,
  profiles: "all",
  async judge(subject) {
    const store = storeOf(subject);
    if (!store) return { nothingThere: "this is no repository" };
    const found = await personasIn(store);
    const known = found ?? { file: PERSONAS_FILE, names: [], stories: [], faults: [] };
    // Any project may have a docs/plans.
    const isCornerstones =
      known.file === CORNERSTONE_PERSONAS || (await textIn(store, CORNERSTONE_CONFIG)) !== undefined;
    const plans = [
      ...(await store.under(HOMES.map((home) => `${home}/plans`))),
      ...(isCornerstones ? await cornerstoneFiles(store, (file) => !/\.(?:spec|decisions)\.md$/.test(file)) : []),
    ];
    const read = plans.map(([file, plan]) => ({ file, ...checkReferences(new Page(plan, file), known) }));
    const problems = [
      ...known.faults.map((fault) => ({ ...fault, file: known.file, fix: "Correct the file." })),
      ...read.flatMap(({ file, faults }) =>
        faults.map((fault) => ({ ...fault, file, fix: "Add it there, or correct the plan." })),
      ),
    ];
    const notices = read.flatMap(({ file, unread }) => unread.map((fault) => ({ ...fault, file })));
    if (!found && problems.length + notices.length === 0) return { nothingThere: `there is no ${PERSONAS_FILE}` };
    return { summary: `${plural(known.names.length, "persona")}, ${plural(read.length, "plan")}`, problems, notices };
  },
};
