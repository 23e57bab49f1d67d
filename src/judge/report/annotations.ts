// GitHub's workflow commands, which put a finding beside its line in the PR.
import { findingsOf, type Report, withFix } from "./report.ts";

const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const property = (text: string): string => data(text).replace(/[:,]/g, encodeURIComponent);

export function toAnnotations({ results }: Report): string[] {
  return results.flatMap((result) =>
    findingsOf(result).map((finding) => {
      const properties = Object.entries({
        title: result.name ?? result.title,
        file: finding.file,
        line: finding.line,
      })
        .flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${property(String(value))}`]))
        .join(",");
      return `::${finding.level} ${properties}::${data(withFix(finding))}`;
    }),
  );
}
