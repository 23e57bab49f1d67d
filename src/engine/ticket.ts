export interface Criterion {
  /** `AC-1`, `AC-2`, … */
  id: string;
  text: string;
}

export interface Ticket {
  /** Also the default name of its run. */
  id: string;
  title: string;
  /** The whole text, as the tracker holds it. */
  body: string;
  criteria: Criterion[];
  /** Where the tracker finds it again. Null for a ticket given as a sentence. */
  source: string | null;
  /** Of the text as it was read. It stands in for `body` once a secret has been masked there. */
  digest?: string;
  labels?: string[];
}

/** A ticked box or other spacing is the same text, and voids no verdict. */
export const essence = (text: string): string =>
  text
    .replace(/^([ \t>]*(?:[-*+]|\d+[.)])[ \t]+)\[[xX ]\]/gm, "$1[ ]")
    .replace(/\s+/g, " ")
    .trim();
