import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import querystring from "node:querystring";
import type { Run } from "../../run/context.ts";
import { BRIEF, trackerOf } from "../../run/hosting.ts";
import { sha256 } from "../../system/digest.ts";
import { inFull, unlessMissing, UserError } from "../../system/errors.ts";
import { isInside, readJson, resolved, writeWhole } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";

// A ticket's pictures and files, as the agents get them. They are kept with the run.

export interface Attachment {
  name: string;
  path: string;
}

const MOST_FILES = 20;
const LARGEST_FILE = 10 * 1024 * 1024;

async function linksIn(markdown: string): Promise<string[]> {
  if (!/\]\(|\]:|<img|https?:/i.test(markdown)) return [];
  const [{ treeOf }, { descendants }] = await Promise.all([
    import("../../tickets/tree.ts"),
    import("../../tickets/markdown.ts"),
  ]);
  const urls = [...descendants(treeOf(markdown))].flatMap((node) => {
    if (node.type === "html")
      return [...node.value.matchAll(/<img\b[^<>]*?\bsrc=["']([^"']+)/gi)].map(([, url = ""]) => url);
    return "url" in node ? [node.url] : [];
  });
  return [...new Set(urls)].slice(0, 100);
}

/** A file beside the ticket or in the repository. Hidden and ignored ones are where secrets live. */
async function localFile({ repo }: Run, ticket: string, link: string): Promise<Buffer | undefined> {
  const folder = resolved(path.dirname(ticket));
  const name = querystring.unescape(link.replace(/[?#].*/, ""));
  if (/^[a-z][\w+.-]*:|\0/i.test(name)) return undefined;
  const file = resolved(name.startsWith("/") ? path.join(repo.root, name) : path.resolve(folder, name));
  const stats = unlessMissing(() => fs.statSync(file));
  if (!stats?.isFile() || stats.size > LARGEST_FILE) return undefined;

  const isVisibleIn = (top: string): boolean => isInside(top, file) && !/(?:^|\/)\./.test(path.relative(top, file));
  const asks = async (...args: string[]): Promise<boolean> => (await repo.git.attempt(args)).code === 0;
  const isIgnored = (each: string): Promise<boolean> => asks("check-ignore", "-q", "--", each);
  if (!isInside(repo.root, file))
    return isVisibleIn(folder) && !isInside(folder, repo.root) ? fs.readFileSync(file) : undefined;
  const isAllowed =
    (await asks("--literal-pathspecs", "ls-files", "--error-unmatch", "--", file)) ||
    (isVisibleIn(repo.root) && !(await isIgnored(file))) ||
    // A folder of tickets may be ignored whole, with their pictures.
    (isVisibleIn(folder) && folder !== repo.root && (await isIgnored(folder)));
  return isAllowed ? fs.readFileSync(file) : undefined;
}

/** A tracker's ticket is anybody's to write, so it names nothing but the tracker's own uploads. */
async function sourcesOf(run: Run): Promise<{ name: string; read: () => Promise<Buffer | undefined> }[]> {
  const { ticket, config } = run.state;
  const links = await linksIn(ticket.body);
  const nameOf = (link: string): string => path.posix.basename(querystring.unescape(link.replace(/[?#].*/, "")));
  if (!ticket.issue) {
    const file = ticket.source === null ? undefined : path.resolve(run.repo.root, ticket.source);
    return file === undefined
      ? []
      : links.map((link) => ({ name: nameOf(link), read: () => localFile(run, file, link) }));
  }
  const all = [...links.map((url) => ({ name: nameOf(url), url })), ...(ticket.issue.attachments ?? [])];
  if (all.length === 0) return [];
  const tracker = await trackerOf(run, config, BRIEF);
  return all.map(({ name, url }) => ({ name, read: () => tracker.download(url, LARGEST_FILE) }));
}

/** Agents tell a picture by its name, and a tracker's upload may have none. */
const extensionOf = (name: string, bytes: Buffer): string =>
  path.extname(name) !== ""
    ? ""
    : bytes.toString("latin1", 1, 4) === "PNG"
      ? ".png"
      : bytes[0] === 0xff && bytes[1] === 0xd8
        ? ".jpg"
        : "";

async function collect(run: Run, folder: string): Promise<Attachment[]> {
  const list = path.join(folder, "list.json");
  const known = readJson(list) as Attachment[] | undefined;
  if (known) return known;
  const leftOut = (name: string) => (error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    run.observer.notice(run.state.run, `the agents do not get ${name}, since ${inFull(error)}`);
    return undefined;
  };
  const found: Attachment[] = [];
  for (const { name, read } of (await sourcesOf(run).catch(leftOut("the ticket's attachments"))) ?? []) {
    const bytes = found.length < MOST_FILES ? await read().catch(leftOut(oneLine(name, 100))) : undefined;
    if (!bytes) continue;
    const file = path.join(
      folder,
      `${found.length + 1}-${name.replace(/[^\w.-]+/g, "-").slice(-80)}${extensionOf(name, bytes)}`,
    );
    writeWhole(file, isUtf8(bytes) ? run.secrets.maskDistinct(bytes.toString()) : bytes);
    found.push({ name: oneLine(name, 200), path: file });
  }
  if (found.length > 0) writeWhole(list, JSON.stringify(found));
  return found;
}

/** They are read once for each text of the ticket. */
export function attachmentsOf(run: Run): Promise<Attachment[]> {
  const digest = sha256(run.state.ticket.body, 12);
  const folder = path.join(run.files.folder, "attachments", digest);
  const { results } = run.workspace.known;
  if (!results.has(folder)) results.set(folder, collect(run, folder));
  return results.get(folder) as Promise<Attachment[]>;
}
