// A bundle is a commit whose tree holds data and files, and whose parents are the commits that go along with them.
import type { Git } from "../git/git.ts";
import { listRefs } from "../git/repo.ts";
import { readBlobs } from "../git/trees.ts";
import { UserError } from "../system/errors.ts";

interface Contents<Data> {
  data: Data;
  files?: ReadonlyMap<string, Buffer>;
  commits?: readonly (string | null | undefined)[];
  /** An earlier bundle, whose files this one keeps. */
  previous?: string;
}

export interface JobBundle<Data> {
  commit: string;
  data: Data;
  record: Buffer;
}

const DATA = "bundle.json";
export const RECORD = "record.jsonl";

/** Makes a bundle, puts it at `ref`, and returns its commit. */
export async function pack<Data>(git: Git, ref: string, contents: Contents<Data>): Promise<string> {
  const { data, files = [], commits = [], previous } = contents;
  const all: [string, Buffer][] = [[DATA, Buffer.from(JSON.stringify(data))], ...files];
  const stream = [
    `commit ${ref}\nmark :1\ncommitter gantry <> now\ndata 0\n`,
    previous === undefined ? "" : `from ${previous}\n`,
    ...[...new Set(commits)].map((commit) => (commit ? `merge ${commit}\n` : "")),
    ...all.flatMap(([name, bytes]) => [`M 100644 inline ${name}\ndata ${bytes.length}\n`, bytes, "\n"]),
    "\nget-mark :1\n",
  ];
  const input = Buffer.concat(stream.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  return git(["fast-import", "--quiet", "--force", "--date-format=now"], { input });
}

/** Undefined if there is none at `ref`. */
export async function unpack<Data>(git: Git, ref: string): Promise<JobBundle<Data> | undefined> {
  const { code, stdout } = await git.attempt(["rev-parse", "-q", "--verify", ref]);
  if (code !== 0) return undefined;
  const commit = stdout.toString().trim();
  const [data, record] = await readBlobs(git, [`${commit}:${DATA}`, `${commit}:${RECORD}`]);
  if (!data) throw new UserError(`${ref} is not what gantry put there`, { fix: "start the ticket over with --fresh" });
  return { commit, data: JSON.parse(data.toString()) as Data, record: record ?? Buffer.alloc(0) };
}

/** Commits by the full name of their ref. */
export type Refs = Record<string, string>;

export { listRefs };

/** A null deletes the ref. */
export async function writeRefs(git: Git, refs: readonly (readonly [string, string | null])[]): Promise<void> {
  const rows = refs.map(([ref, commit]) => (commit === null ? `delete ${ref}\0\0` : `update ${ref}\0${commit}\0\0`));
  if (rows.length > 0) await git(["update-ref", "-z", "--stdin"], { input: rows.join("") });
}

export const keptOf = (run: string): string => `refs/gantry-kept/${run}/`;

/** Takes over the work that another machine set aside for this run, and no other ref. */
export const takeKept = (git: Git, run: string, refs: Refs): Promise<void> =>
  writeRefs(
    git,
    Object.entries(refs).filter(([ref]) => ref.startsWith(keptOf(run))),
  );

export async function deleteRefs(git: Git, ...patterns: string[]): Promise<void> {
  const refs = Object.keys(await listRefs(git, ...patterns));
  await writeRefs(
    git,
    refs.map((ref) => [ref, null]),
  );
}
