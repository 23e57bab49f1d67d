import type { State } from "../engine/state.ts";
import { CONVENTIONAL, styled } from "../git/message.ts";

const TYPES: Partial<Record<string, string>> = { "bug-fix": "fix", refactor: "refactor", "dependency-update": "build" };

/** The type of conventional commit that the whole change is, as far as anything tells. */
export function changeType({ title, ticket, pipeline, verdict, feature }: State): string {
  const given = CONVENTIONAL.test(title ?? ticket.title) ? /^\w+/.exec(title ?? ticket.title)?.[0] : undefined;
  const isBug = /\b(?:bug|fix\w*|crash\w*|regression|wrong|broken)\b/i.test(
    [ticket.title, ...(ticket.labels ?? [])].join(" "),
  );
  return given ?? TYPES[pipeline.name] ?? (verdict?.isInert && !feature ? "chore" : isBug ? "fix" : "feat");
}

/** The developer's title for the whole change, or else the ticket's. */
export function changeTitle(state: State): string {
  const title = state.title ?? state.ticket.title;
  const { commit } = state.config;
  return commit.style === "plain" ? title : styled(title, changeType(state), commit);
}
