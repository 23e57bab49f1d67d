import type { Event } from "../events.ts";
import { DOCUMENTS, stepOf } from "../pipeline.ts";
import type { State } from "../state.ts";
import type { Digests, FeatureState } from "./feature.ts";

// What events mean for a feature, beyond what they mean for any run.

/** A change to one document voids its check and its approval, and those of all that were made from it. */
function readDocuments(feature: FeatureState, documents: Digests): void {
  let isVoid = false;
  for (const kind of DOCUMENTS) {
    const changed = documents[kind] !== feature.documents[kind];
    if (changed && feature.headByPerson && documents[kind] !== undefined) feature.byPerson.add(kind);
    else if (changed) feature.byPerson.delete(kind);
    isVoid ||= changed && feature.documents[kind] !== undefined;
    if (isVoid) feature.checked[kind] = feature.approved[kind] = undefined;
  }
  feature.documents = documents;
}

/** Runs after the event has been applied to the rest of the state. */
export function applyToFeature(state: State, feature: FeatureState, event: Event): void {
  const { visit } = state;
  const step = visit ? stepOf(state.pipeline, visit.step) : undefined;
  const digest = step?.document && feature.documents[step.document];
  switch (event.type) {
    case "turn-ended":
      if ("written" in event.result && event.result.written) feature.headByPerson = false;
      return;
    case "head-moved":
      feature.headByPerson = true;
      // A feature has no verdict to lose: its top is judged again whenever the head is another.
      state.interruptions.delete("verdict");
      return;
    case "base-merged":
      Object.assign(state, { baseMerged: true, baseMerges: state.baseMerges + 1 });
      state.interruptions.delete("verdict");
      return;
    case "documents-read":
      readDocuments(feature, event.documents);
      // The document has changed, so the earlier result of its check no longer applies.
      if (visit && step?.kind === "program") visit.outcome = null;
      return;
    case "program-ended":
      if (step?.kind === "program" && step.program === "check-document" && step.document)
        feature.checked[step.document] = event.outcome === "passed" ? digest : undefined;
      return;
    case "approved":
      if (step?.document && digest) feature.approved[step.document] = { digest, choice: event.choice };
      return;
    case "children-changed":
      feature.children = event.children;
      feature.delivery = event.delivery ?? feature.delivery;
      feature.top = event.top ?? feature.top;
      if (event.commit !== undefined) Object.assign(state, { head: event.commit, baseMerged: false });
      state.synced = false;
      return;
    case "retrieved":
      feature.top = null;
      return;
    default:
      return;
  }
}
