import fs from "node:fs";
import path from "node:path";
import { distance } from "fastest-levenshtein";
import type { Folder, TicketFiles, TicketReading } from "../../ports/ticket-files.ts";
import { errorCode, errorText, unlessMissing, UserError } from "../../system/errors.ts";
import { listFolder, readUserText } from "../../system/files.ts";
import { shellWord } from "../../system/text.ts";
import { includedBy, isTaskList, SPEC_FILES, wholeText } from "../../tickets/folders.ts";
import { LIMITS } from "../../tickets/limits.ts";

const ON_A_TRACKER = /^(?:#?\d+|[A-Z][A-Z\d]+-\d+|[\w.-]+\/[\w.-]+#\d+|[a-z]+:\/\/.*)$/;
const MARKDOWN = /\.(?:md|markdown)$/i;
const USUAL_FOLDER = "tickets";

function ticketsIn(folder: string, cwd: string): string[] {
  return listFolder(path.resolve(cwd, folder))
    .filter((name) => MARKDOWN.test(name))
    .map((name) => path.join(folder, name));
}

function nearest(reference: string, cwd: string): string | undefined {
  const stem = (file: string): string => path.basename(file).replace(MARKDOWN, "").toLowerCase();
  const wanted = stem(reference);
  // Ticket 43 is no misspelling of ticket 42.
  const allowed = ON_A_TRACKER.test(reference) ? 0 : Math.ceil(wanted.length / 4);
  return [...ticketsIn(path.dirname(reference), cwd), ...ticketsIn(USUAL_FOLDER, cwd)]
    .map((file) => ({ file, edits: distance(wanted, stem(file)) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits)[0]?.file;
}

function missing(reference: string, cwd: string): UserError {
  const what = `there is no ticket ${reference}`;
  const near = nearest(reference, cwd);
  if (near !== undefined) return new UserError(what, { fix: `did you mean ${shellWord(near)}?` });
  if (ON_A_TRACKER.test(reference)) {
    return new UserError(what, {
      why: "it is no file, and gantry knows of no tracker here that could have it",
      fix: "give the path of a Markdown file; for issues, set forge.type, or tracker.type for Jira, in .gantry/config.yaml",
    });
  }
  const isSentence = reference.includes(" ") && !/\/|\.\w+$/.test(reference);
  if (isSentence)
    return new UserError(what, { fix: `to start from a sentence, give it as --text ${shellWord(reference)}` });
  return new UserError(what, {
    why: `${path.resolve(cwd, reference)} does not exist`,
    fix: "give the path of a Markdown file that has a list under an `Acceptance criteria` heading",
  });
}

/** A file that the system refuses to read is the user's to fix, and no bug of gantry's. */
function reading<T>(shownAs: string, operation: () => T): T {
  try {
    return operation();
  } catch (cause) {
    if (errorCode(cause) === undefined) throw cause;
    throw new UserError(`${shownAs} cannot be read`, {
      why: errorText(cause),
      fix: "check its path and its permissions",
      cause,
    });
  }
}

function locate(reference: string, cwd: string): string {
  return reading(reference, () => {
    const file = path.resolve(cwd, reference);
    const stats = unlessMissing(() => fs.statSync(file));
    if (!stats) throw missing(reference, cwd);
    if (stats.isFile()) return file;
    if (!stats.isDirectory()) {
      throw new UserError(`${reference} is not a regular file`, {
        why: "gantry reads a ticket again during the run, to notice an edit",
        fix: "save the ticket in a file, and give that path",
      });
    }
    const spec = SPEC_FILES.map((name) => path.join(file, name)).find((each) => fs.existsSync(each));
    if (spec !== undefined) return spec;
    const [example] = ticketsIn(reference, cwd);
    throw new UserError(`${reference} is a folder, not a ticket`, {
      fix: `name a Markdown file${example === undefined ? "" : `, such as ${shellWord(example)}`}`,
    });
  });
}

function onDisk(root: string): Folder {
  const read = (file: string): string | undefined =>
    reading(file, () =>
      unlessMissing(() => (fs.statSync(file).isFile() ? readUserText(file, file, LIMITS.bytes) : undefined)),
    );
  const list = (folder: string): string[] =>
    reading(
      folder,
      () => unlessMissing(() => fs.readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" })) ?? [],
    );
  return {
    read: (file) => Promise.resolve(path.join(root, file)).then(read),
    list: (folder) => Promise.resolve(list(folder).map((name) => `${folder}/${name}`)),
  };
}

const textOf: TicketFiles["text"] = (source, folder = onDisk(path.dirname(source))) => wholeText(source, folder);

async function read(source: string): Promise<TicketReading> {
  const text = await textOf(source);
  if (text === undefined) throw new UserError(`the ticket ${source} is gone`, { fix: "put the file back" });
  if (text.trim() === "") {
    throw new UserError(`the ticket ${source} is empty`, {
      fix: "write a title, and a list under an `Acceptance criteria` heading",
    });
  }
  if (isTaskList(source, text)) {
    const spec = SPEC_FILES.find((name) => fs.existsSync(path.join(path.dirname(source), name)));
    throw new UserError(`${source} is a list of tasks, not a ticket`, {
      why: "it says what to do, and not what must then be true",
      fix: `build it task by task with gantry execute ${shellWord(source)}, or as one change with gantry run on ${spec ?? "its spec"} beside it`,
    });
  }
  // `gantry status` loads this module too, and must not pay for the parser.
  const { parseTicket } = await import("../../tickets/parse.ts");
  const { ticket, unread } = parseTicket(text, { source });
  const includes = includedBy(source);
  return { ticket: includes === undefined ? ticket : { ...ticket, includes }, unread };
}

/** Tickets are Markdown files, and a source is an absolute path. */
export const ticketFiles: TicketFiles = {
  locate,
  read,
  text: textOf,
};
