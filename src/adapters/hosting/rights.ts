// The rights that several services have in common, in the same words for each.
import { PROOF_STATUS } from "../../ports/forge.ts";
import type { Right } from "../../ports/rights.ts";

type Attempt = Right["attempt"];

export const mayOpenPulls = (attempt: Attempt): Right => ({ to: "open pull requests", attempt });

export const maySetStatus = (attempt: Attempt): Right => ({
  to: "set a commit status",
  otherwise: `the PR gets no ${PROOF_STATUS} status`,
  attempt,
});

export const mayComment = (attempt: Attempt): Right => ({
  to: "comment on the ticket",
  otherwise: "the run's summary and questions are not posted there",
  attempt,
});

export const mayMove = (attempt: Attempt): Right => ({
  to: "change the ticket's state",
  otherwise: "the ticket stays where it is",
  attempt,
});
