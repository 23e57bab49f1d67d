export interface Criterion {
  /** `AC-1`, `AC-2`, …, and `REQ-1`, … for requests. */
  id: string;
  text: string;
  /** For what a person requested of a ready run: the head that they had read. */
  since?: string;
}

export interface Origin {
  /** What the tracker finds it by. */
  id: string;
  /** What a PR's text says to link it, and to close it with the merge. */
  mention: string;
  /** What a PR's title begins with, where the tracker links by that. */
  titlePrefix?: string;
  /** For a numbered issue of the repository itself: `owner/name`, and its number. */
  numbered?: { repository: string; number: number };
  /** Files that are attached to it apart from its text. */
  attachments?: { name: string; url: string }[];
  /** Of its text as the tracker holds it. */
  sha256: string;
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
  /** Where HEAD stood in the checkout that holds the ticket's file, when that was read. */
  checkout?: { commit: string; branch: string | null };
  /** For a ticket on a tracker, whose `source` is its URL. */
  issue?: Origin;
  /** It was started by a label, so an edit waits for a person. */
  watched?: boolean;
  /** It was given as a sentence, which is its one criterion. */
  isSentence?: true;
  labels?: string[];
  /** What it leaves open. A person answers these before work starts. */
  questions?: string[];
  /** A folder beside its file, whose specs are part of its text. */
  includes?: string;
}

/** A ticked box or other spacing is the same text, and voids no verdict. */
export const essence = (text: string): string =>
  text
    .replace(/^([ \t>]*(?:[-*+]|\d+[.)])[ \t]+)\[[xX ]\]/gm, "$1[ ]")
    .replace(/\s+/g, " ")
    .trim();
