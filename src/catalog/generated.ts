import { matcher } from "../checks/scope/rules.ts";
import type { Config } from "../config/schema.ts";

const LOCK_FILE =
  /(?:^|\/)(?:[^/]+\.(?:lock|lockb|lockfile)|(?:package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|go\.(?:work\.)?sum|Package\.resolved|\.terraform\.lock\.hcl|pylock\.toml)$/;
const BY_NAME =
  /\.min\.(?:js|css)$|\.(?:[cm]?js|css)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$|[._]generated\.\w+$|(?:^|\/)__generated__\//;

/** Lock files, and files whose name or whose place in the configuration says that a program wrote them. */
export function generatedBy({ rules }: Config): (path: string) => boolean {
  const isListed = matcher(rules?.generated ?? []);
  return (path) => LOCK_FILE.test(path) || BY_NAME.test(path) || isListed(path);
}
