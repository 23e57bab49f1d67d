import type { Ticket } from "../engine/ticket.ts";
import type { Person } from "./thread.ts";

export interface TicketReading {
  /** Of an issue. */
  author?: Person;
  ticket: Ticket;
  /** Lines of the criteria section that did not become part of a criterion. */
  unread: { line: number; text: string }[];
}

/** The folder of a ticket's file, on disk or in a commit. Paths are from that folder. */
export interface Folder {
  read(file: string): Promise<string | undefined>;
  /** The files in it, at any depth. */
  list(folder: string): Promise<string[]>;
}

export interface TicketFiles {
  /** Turns what the user typed into a `Ticket.source`, or throws a UserError. */
  locate(reference: string, cwd: string): string;
  /** A ticket with no criteria is no error: its list is empty. */
  read(source: string): Promise<TicketReading>;
  /** The text alone, cheaply, to notice an edit. Undefined if the ticket is gone. By default it is read from disk. */
  text(source: string, folder?: Folder): Promise<string | undefined>;
}
