// The PR's table of findings.
import { placeOf } from "../../engine/findings.ts";
import type { Finding, State } from "../../engine/state.ts";
import { saysTheSame } from "../../system/text.ts";
import { cell, code, plain } from "../markdown.ts";

function fateOf({ status, response }: Finding): string {
  const said = response ? `: ${plain(response.response, 400)}` : "";
  const evidence = ` Evidence: ${plain(response?.evidence ?? "", 400)}`;
  switch (status) {
    case "open":
      return "open";
    case "noted":
      return "not addressed";
    case "answered":
      return `${response?.contested ? "contested" : "answered"}, and not yet reviewed again${said}`;
    case "settled":
      return `resolved${said}`;
    case "superseded":
      return "replaced by a later review";
    case "withdrawn":
      return `contested, and withdrawn by its reviewer${said}${evidence}`;
    case "upheld":
      return `contested, and upheld by its reviewer${said}${evidence}`;
  }
}

const repeats = (later: Finding, earlier: Finding): boolean =>
  (earlier.status === "superseded" || earlier.status === "upheld") &&
  later.reviewer === earlier.reviewer &&
  later.file === earlier.file &&
  saysTheSame(later.summary, earlier.summary);

/** One row for a finding, however often its reviewer has raised it. */
export function findingRows({ findings }: State): object[] {
  const rows: { newest: Finding; earlier: Finding[] }[] = [];
  for (const finding of findings.filter(({ by, probe }) => by !== "gantry" && probe === undefined)) {
    const row = rows.find(({ newest }) => repeats(finding, newest));
    if (row) Object.assign(row, { newest: finding, earlier: [...row.earlier, row.newest] });
    else rows.push({ newest: finding, earlier: [] });
  }
  return rows.map(({ newest, earlier }) => {
    // A reviewer that lowers a severity must not hide what it first thought.
    const severities = new Set([...earlier, newest].map(({ severity }) => severity));
    const fates = [...earlier.filter(({ status }) => status === "upheld"), newest].map(fateOf);
    return {
      id: newest.id,
      summary: cell([newest.file && code(placeOf(newest)), plain(newest.summary, 600)].filter(Boolean).join(" ")),
      severity: [[...severities].join(", then "), newest.kind].filter(Boolean).join(", "),
      from: newest.reviewer ?? newest.by,
      fate: cell(`${earlier.length > 0 ? `raised ${earlier.length + 1} times; ` : ""}${fates.join("; then ")}`),
    };
  });
}
