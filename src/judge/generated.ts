import type { Config } from "../config/schema.ts";
import { matcher } from "../system/globs.ts";

const LOCK_FILE =
  /(?:^|\/)(?:[^/]+\.(?:lock|lockb|lockfile)|(?:package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|go\.(?:work\.)?sum|Package\.resolved|\.terraform\.lock\.hcl|pylock\.toml)$/;
const BY_NAME =
  /\.min\.(?:js|css)$|\.(?:[cm]?js|css)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$|[._]generated\.\w+$|(?:^|\/)__generated__\//;
// These are protected paths, and `config` holds them to the configuration that they come from.
const RENDERED =
  /^\.gantry\/(?:manifest\.yaml$|config\.schema\.json$|(?:ci|hooks|triggers)\/)|^\.(?:agents|claude|codex|gemini|opencode|pi|github|gitea|gitlab|azure-pipelines)\/(?:(?:agents|skills|prompts|plugins|extensions|hooks|workflows|ci)\/)?gantry[-./]/;

/** Lock files, and files whose name or whose place in the configuration says that a program wrote them. */
export function generatedBy({ rules }: Config): (path: string) => boolean {
  const isListed = matcher(rules.generated);
  return (path) => LOCK_FILE.test(path) || BY_NAME.test(path) || RENDERED.test(path) || isListed(path);
}
