import type { ConfigInput } from "../schema.ts";

// What gdt asks of an issue before it starts, as settings of K21.

const CONTRACTS = {
  en: {
    sections:
      "Plain language, Goal, Context, Definitions, Acceptance criteria, Non-functional, Out of scope, Assumptions, Open questions, Changelog, Readiness",
    fields: "Given, When, Then, Example",
    vague:
      "etc., and so on, and the like, as needed, where needed, as usual, properly, in the right way, robust, user-friendly",
  },
  nl: {
    sections:
      "In gewone taal, Doel, Context, Definities, Acceptatiecriteria, Niet-functioneel, Buiten scope, Aannames, Open vragen, Changelog, Readiness",
    fields: "Gegeven, Wanneer, Dan, Voorbeeld",
    vague:
      "etc., enzovoort, en dergelijke, waar nodig, zoals gebruikelijk, netjes, op de juiste manier, robuust, gebruiksvriendelijk",
  },
};

export const CONTRACT_LANGUAGES = Object.keys(CONTRACTS) as (keyof typeof CONTRACTS)[];

export function readinessRules(language: keyof typeof CONTRACTS, maxCriteria: number): ConfigInput["rules"] {
  const { sections, fields, vague } = CONTRACTS[language];
  return {
    block: ["K21"],
    ticketFields: sections.split(", "),
    tickets: { maxCriteria, criterionFields: fields.split(", "), avoid: vague.split(", "), checklist: "Readiness" },
  };
}
