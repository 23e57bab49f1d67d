import * as z from "zod";
import { CHECK_ID } from "../check-ids.ts";

export const MODES = ["attended", "unattended"] as const;
export type Mode = (typeof MODES)[number];

const CRON = String.raw`[\d*,/-]+(?: [\w*,/-]+){4}`;
const TRIGGER = new RegExp(
  String.raw`^(?:command|label:[\p{L}\p{N}][\p{L}\p{N} :/._-]{0,49}|schedule:(?:daily|weekly|monthly|${CRON})|ci:[a-z-]+)$`,
  "u",
);
export const triggers = z.array(
  z
    .string()
    .regex(
      TRIGGER,
      "expected command, label:<name>, schedule:<daily, weekly, monthly or a cron line>, ci:issue-opened or ci:dependency-pr",
    ),
);

const override = z.strictObject({
  mode: z.enum(MODES).optional().describe("This profile's mode, unless `mode` is set."),
  triggers: triggers.optional().describe("What starts it in CI. Replaces the profile's own list."),
  checks: z
    .array(z.string().regex(CHECK_ID, "expected the id of a check, such as K4"))
    .optional()
    .describe("Ids of checks to add."),
  size: z.int().min(1).optional().describe("K7's limit."),
  ticketFields: z.array(z.string().trim().min(1)).optional().describe("The fields that K21 wants in a ticket."),
  waivers: z
    .record(z.string(), z.string().trim().min(1))
    .optional()
    .describe("Steps and built-in checks to do without, each with the reason."),
});

export const profileKeys = {
  profiles: z
    .record(z.string().regex(/^[A-Za-z][\w-]*$/), override.nullable())
    .optional()
    .describe("Further profiles that the repository uses, by name, each with what it changes in that profile."),
  mode: z
    .enum(MODES)
    .optional()
    .describe("`attended`: a gate waits for a person. `unattended`: it is approved, and the record and the PR say so."),
  modesAllowed: z.array(z.enum(MODES)).min(1).optional().describe("The modes that a run may have. Default: both."),
};
