import type { Sources } from "../config/prompts.ts";
import { dayOf, readInputs } from "./inputs.ts";
import { planRender } from "./render.ts";

export interface Difference {
  file: string;
  /** Undefined for a file that is only out of date. */
  drift: string | undefined;
}

/** The files that are not as a render would leave them. */
export async function differences(sources: Sources): Promise<Difference[]> {
  return planRender(await readInputs(sources, dayOf({})))
    .filter(({ before, after, drift }) => drift !== undefined || before !== after)
    .map(({ path, drift }) => ({ file: path, drift }));
}
