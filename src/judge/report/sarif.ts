import type { Log, Result } from "sarif";
import { CONFIG_FILE } from "../../config/load.ts";
import { printable } from "../../system/text.ts";
import { findingsOf, type Report, withFix } from "./report.ts";

/** In a SARIF message, brackets make a link and braces a placeholder. */
const asText = (text: string): string =>
  printable(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&");

export function toSarif({ results }: Report): Log {
  const rules = [...new Map(results.map(({ id, title }) => [id, { id, shortDescription: { text: title } }])).values()];
  const found = results.flatMap((result) =>
    findingsOf(result).map((finding): Result => {
      // Code scanning refuses a result with no place, so one about the whole PR points to where the rules are.
      const uri = (finding.file ?? CONFIG_FILE).split("/").map(encodeURIComponent).join("/");
      const region = { startLine: finding.line ?? 1 };
      return {
        ruleId: result.id,
        level: finding.level === "notice" ? "note" : finding.level,
        message: { text: asText(withFix(finding)) },
        locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
      };
    }),
  );
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "gantry", rules } }, results: found }],
  };
}
