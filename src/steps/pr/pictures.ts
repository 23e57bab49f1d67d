import { accountsOf, type State } from "../../engine/state.ts";
import { type Evidence, isPicture } from "../../engine/verdict.ts";
import { plural, shellWord } from "../../system/text.ts";
import { code, plain } from "../markdown.ts";

// The pictures that proofs and the validator have saved.

export interface Pictured {
  label: string;
  before?: Evidence;
  after?: Evidence;
}

/** A proof's files are paired by name, and shown once where criteria share a command. */
export function evidenceOf(state: State): { pairs: Pictured[]; others: Evidence[] } {
  const pairs = new Map<string, Pictured>();
  for (const { ac, command, base, head } of state.verdict?.proofs ?? []) {
    for (const name of new Set([...(head?.evidence ?? []), ...(base?.evidence ?? [])].map((each) => each.name))) {
      const [before, after] = [base, head].map((side) => side?.evidence?.find((each) => each.name === name));
      const key = `proof ${command ?? ""} ${name}`;
      if (!pairs.has(key)) pairs.set(key, { label: `${ac}: ${name}`, before, after });
    }
  }
  for (const { about, command, saved = [] } of state.probed?.differences ?? [])
    for (const { name, before, after } of saved)
      pairs.set(`${command} ${name}`, { label: `${about}: ${name}`, before, after });
  const approving = accountsOf(state).filter(({ seat }) => state.approvals.has(seat));
  return { pairs: [...pairs.values()], others: approving.flatMap(({ account }) => account.evidence ?? []) };
}

export function picturesOf(state: State): Evidence[] {
  const { pairs, others } = evidenceOf(state);
  return [...pairs.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()), ...others].filter(isPicture);
}

/** Blocks of Markdown. */
export function pictureBlocks(state: State): string[] {
  const { pairs, others } = evidenceOf(state);
  const urlOf = (each?: Evidence): string | undefined => each && state.pr?.pictures?.[each.file];
  const image = (alt: string, each?: Evidence): string => {
    const url = urlOf(each);
    return url === undefined
      ? "none"
      : `![${alt}](${url.replace(/[\s()<>|]/g, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
  };
  const shown = pairs.filter(({ before, after }) => urlOf(before) ?? urlOf(after));
  const left = pairs.length - shown.length + others.filter((each) => !urlOf(each)).length;
  return [
    ...shown.flatMap(({ label, before, after }) => [
      `**${plain(label, 200)}**`,
      `| Without the change | With the change |\n| --- | --- |\n| ${image("before", before)} | ${image("after", after)} |`,
    ]),
    ...others
      .filter(urlOf)
      .flatMap((each) => [`**The validator saved ${plain(each.name, 200)}**`, image("saved", each)]),
    ...(left > 0
      ? [
          `${code(`gantry view ${shellWord(state.run)}`)} shows ${plural(left, "picture or file", "pictures or files")} that the proofs and the validator saved.`,
        ]
      : []),
  ];
}
