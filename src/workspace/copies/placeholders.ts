import fs from "node:fs";
import path from "node:path";

// An agent's own sandbox mounts over these names to guard them. Where one is missing, an empty file is made first,
// and stays if the agent is killed.
const GUARDED =
  /(^|\/)(\.(bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc|agents|aws|codex|claude)|\.claude\/[^/]+)$|^(HEAD|config|hooks|objects|refs)$/;

/** Whether an untracked file is only such a mount point, and so nobody's work. */
export function isPlaceholder(folder: string, file: string): boolean {
  const stats = GUARDED.test(file) ? fs.lstatSync(path.join(folder, file), { throwIfNoEntry: false }) : undefined;
  return stats !== undefined && stats.isFile() && stats.size === 0;
}
