import type { State } from "../engine/state.ts";
import { type AddedTest, strengthInWords, type TriedPatch } from "../engine/strength.ts";
import { code, plain } from "./markdown.ts";

// What the PR says of how good the tests are.

function testLine({ verdict }: State, { files, failed, reworked }: AddedTest): string {
  const isThere = verdict?.added?.some((each) => each.files.join() === files.join()) ?? true;
  const fate = reworked
    ? ` The tester ${reworked.withdrawn ? "withdrew" : "changed"} it: ${plain(reworked.reason, 600)}`
    : isThere
      ? ""
      : " A person removed it.";
  return `The validator added ${files.map(code).join(", ")}${failed ? ", which failed at first" : ""}.${fate}`;
}

function patchLine({ verdict }: State, patch: TriedPatch): string[] {
  const now = verdict?.patches?.find(
    ({ file, from, to }) => file === patch.file && from === patch.from && to === patch.to,
  );
  const what = `A reviewer's wrong version of ${code(patch.file)} (${plain(patch.why, 300)})`;
  if (patch.notTried !== undefined) return [`${what} was not tried, since ${plain(patch.notTried)}.`];
  if (patch.result !== "passes") return patch.result === "refused" ? [`${what} is refused by the tests.`] : [];
  const later = {
    refused: "passed the first tests, and is refused now",
    undecided: "passed the tests, and no longer applies or builds",
    passes: "**passes the tests**",
  };
  return [`${what} ${later[now?.result ?? "passes"]}.`];
}

/** Empty if nothing was measured. */
export function strengthText(state: State): string {
  const { strength } = state.verdict ?? {};
  const lines = [
    ...(strength?.survivors ?? []).map(
      ({ file, line, change }) => `${code(`${file}:${line}`)}: no test fails when ${plain(change)}.`,
    ),
    ...state.addedTests.map((test) => testLine(state, test)),
    ...state.wrongPatches.flatMap((patch) => patchLine(state, patch)),
  ];
  const words = strength ? `${strengthInWords(strength).replace("the", "The")}.` : "";
  return `${words}\n\n${lines.map((line) => `- ${line}`).join("\n")}`.trim();
}
