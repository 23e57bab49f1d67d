import type { Origin } from "../engine/ticket.ts";
import type { Right } from "./rights.ts";
import type { Person, Thread } from "./thread.ts";

export interface Issue extends Omit<Origin, "sha256"> {
  /** The default name of its run: `123`, `SHOP-7`. */
  name: string;
  url: string;
  title: string;
  /** Markdown, with any field of acceptance criteria under a heading at its end. */
  text: string;
  open: boolean;
  labels: string[];
  author: Person;
}

export const ticketText = ({ title, text }: Issue): string => `# ${title}\n\n${text.replace(/\r\n?/g, "\n")}`;

export interface Labelling {
  by: Person;
  /** Milliseconds since 1970. */
  at: number;
  /** Whether the title or the text has changed since. Undefined where the tracker does not tell. */
  edited: boolean | undefined;
}

export type Phase = "started" | "ready" | "merged";

export interface Tracker {
  /** The id for a number, a key or a URL. Undefined if it names nothing on this tracker. */
  identify(reference: string): string | undefined;
  /** What a run needs beyond reading its issue. With no `id`, those that can be tried without an issue. */
  rights(id: string | undefined): Right[];
  issue(id: string): Promise<Issue>;
  /** A file that was uploaded to this tracker. Undefined for any other address. It throws past `limit` bytes. */
  download(url: string, limit: number): Promise<Buffer | undefined>;
  /** Also of a PR, where PRs and issues share their numbers. */
  isOpen(id: string): Promise<boolean>;
  thread(id: string): Thread;
  /** The ids of the open issues with this label, oldest first. */
  labelled(label: string): Promise<string[]>;
  /** The last time that it was given this label. */
  labelling(id: string, label: string): Promise<Labelling | undefined>;
  /** The open issues that the tracker says must be done first. */
  blockers(id: string): Promise<string[]>;
  /** Returns the new issue's id. Not safe to repeat. */
  create(title: string, markdown: string): Promise<string>;
  /** Lets the issue's state follow its run, on a tracker that has a workflow. Safe to repeat. */
  move?(id: string, phase: Phase): Promise<void>;
}
