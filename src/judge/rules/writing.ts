// K17: new and changed text for people keeps the measurable rules.
import { overlaps, type Span } from "../../git/changes.ts";
import type { Diff } from "../../git/diff.ts";
import { PathRules } from "../../scope/rules.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { matcher } from "../../system/globs.ts";
import { plural } from "../../system/text.ts";
import { Page } from "../../tickets/page.ts";
import type { Check, Problem, Subject } from "../check.ts";
import { generatedBy } from "../generated.ts";
import { proseRules } from "../text/prose.ts";

/** The part of a PR's text that a run wrote. It quotes tickets and agents, and nobody can reword it. */
const FROM_A_RUN =
  /^(?:# .*\n+)?(?:\*\*(?:Ready\*\* at|Not ready:)|The (?:whole|documents of a) feature, )[^]*?^A proof is only as good as its test\..*/m;

interface Document {
  file: string;
  text: string;
  /** Default: all of it. */
  spans?: Span[];
}

async function changedDocuments({ config, paths }: Subject, diff: Diff): Promise<Document[]> {
  const isProse = matcher(config.rules.writing.paths, true);
  const isGenerated = generatedBy(config);
  const files = (await diff.files()).filter(
    ({ path, after }) =>
      after?.mode.startsWith("100") && isProse(path) && !isGenerated(path) && !PathRules.of(paths).isTest(path),
  );
  const [texts, added] = await Promise.all([
    diff.texts(files.map((file) => ({ ...file, before: null }))),
    diff.added(files),
  ]);
  return texts
    .map(({ path, after }) => ({ file: path, text: after ?? "", spans: added.get(path) ?? [] }))
    .filter(({ spans }) => spans.length > 0);
}

function runsPart({ source }: Page): Span[] {
  const found = FROM_A_RUN.exec(source);
  const lineAt = (offset: number): number => source.slice(0, offset).split("\n").length;
  return found ? [[lineAt(found.index), lineAt(found.index + found[0].length)]] : [];
}

export const writing: Check = {
  id: "K17",
  title: "Writing",
  stage: "check",
  profiles: "all",
  advisory: true,
  async judge(subject) {
    const { diff, pr } = subject;
    const documents: readonly Document[] = subject.documents ?? (diff ? await changedDocuments(subject, diff) : []);
    if (documents.length === 0 && !pr.body) return { skipped: "no text for people has changed" };

    const { slipsIn, mayHaveSlips } = proseRules(subject.config);
    const inFiles = documents.flatMap(({ file, text, spans }): Problem[] => {
      if (spans && !mayHaveSlips(text, spans)) return [];
      try {
        return slipsIn(new Page(text, "it"))
          .filter(({ span }) => !spans || overlaps(spans, span))
          .map(({ span, message, fix }) => ({ file, line: span[0], message, fix }));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return [
          {
            file,
            message: `It was not read, since ${inFull(error)}.`,
            fix: "Split it, or leave it out of rules.writing.paths.",
          },
        ];
      }
    });
    const quoted = pr.body ? runsPart(pr.body) : [];
    const inBody = (pr.body ? slipsIn(pr.body) : [])
      .filter(({ span }) => !overlaps(quoted, span))
      .map(({ span, message, fix }) => ({ message: `Line ${span[0]} of the PR's text: ${message}`, fix }));
    const read = [documents.length > 0 && plural(documents.length, "file"), pr.body && "the PR's text"];
    return { summary: read.filter(Boolean).join(" and "), problems: [...inFiles, ...inBody] };
  },
};
