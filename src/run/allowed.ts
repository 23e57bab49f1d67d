import picomatch from "picomatch";
import type { State } from "../engine/state.ts";

/** Whether a person has opened this path with `allow-path`: by name or by a glob. */
export function isAllowed({ allowedPaths }: State, path: string): boolean {
  return allowedPaths.has(path) || picomatch.isMatch(path, [...allowedPaths], { dot: true });
}
