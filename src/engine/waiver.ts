// A change over the size limit goes on only with a person's waiver.
import type { Stop } from "./events.ts";
import type { State } from "./state.ts";

/** A waiver outlives corrections, until the change has grown by the limit once more. */
export function lacksWaiver({ verdict, waivedLines }: State): boolean {
  const oversize = verdict?.oversize;
  return oversize !== undefined && (waivedLines === null || oversize.lines > waivedLines + oversize.limit);
}

export const askForWaiver = ({ verdict }: State): Stop => ({
  status: "awaiting_human",
  cause: "waiver",
  reason: `Change size (K7): the change has ${verdict?.oversize?.lines ?? 0} lines besides its tests, and the limit is ${verdict?.oversize?.limit ?? 0}. Waive the limit for it?`,
});
