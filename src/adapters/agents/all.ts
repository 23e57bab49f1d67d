import type { HarnessName } from "../../config/sections/agents.ts";
import type { Harness } from "../../ports/harness.ts";

/** `bridge` is the command line of the program that speaks the Agent Client Protocol for a turn. */
export async function loadHarness(name: HarnessName, bridge: readonly string[]): Promise<Harness> {
  switch (name) {
    case "claude":
      return (await import("../claude/harness.ts")).claudeHarness;
    case "codex":
      return (await import("../codex/harness.ts")).codexHarness;
    case "copilot":
      return (await import("../copilot/harness.ts")).copilotHarness;
    case "gemini":
      return (await import("../gemini/harness.ts")).geminiHarness;
    case "opencode":
      return (await import("../opencode/harness.ts")).opencodeHarness;
    case "pi":
      return (await import("../pi/harness.ts")).piHarness;
    case "acp":
      return (await import("../acp/harness.ts")).acpHarness(bridge);
    case "command":
      return (await import("../command/harness.ts")).commandHarness;
  }
}
