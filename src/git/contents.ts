import fs from "node:fs";
import path from "node:path";
import type { Repo } from "./repo.ts";
import { readBlobs } from "./trees.ts";

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:(\w{2})(\w{2})(\w{60})\nsize \d+\n$/;
const LARGEST_POINTER = 1024;

/** What a push of these blobs sends: for a pointer of Git LFS, the file that it stands for. */
export async function readContents({ git, gitDir }: Repo, ids: readonly string[]): Promise<Buffer[]> {
  return (await readBlobs(git, ids)).map((bytes) => {
    if (!bytes) return Buffer.alloc(0);
    const [, first, second = "", rest = ""] = (bytes.length <= LARGEST_POINTER && POINTER.exec(bytes.toString())) || [];
    const file =
      first === undefined ? undefined : path.join(gitDir, "lfs/objects", first, second, first + second + rest);
    return file !== undefined && fs.existsSync(file) ? fs.readFileSync(file) : bytes;
  });
}
