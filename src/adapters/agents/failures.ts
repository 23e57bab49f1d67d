import type { Ending } from "../../ports/harness.ts";
import { oneLine } from "../../system/text.ts";
import type { Failure } from "./events.ts";

// Several programs give the status only inside their message, so the message is all there is to go by.
const STATUS = /(?:^|\b(?:status|HTTP|code|error)\W{0,3})([45]\d\d)\b/i;
const NO_CREDIT =
  /insufficient[_ ](quota|credit|balance|funds)|credit balance|quota exceeded\. check your plan|no quota|out of (credits|extra usage)|credit limit/i;
/** These come as 429 too, but last until a person raises the cap or the month ends. */
const CAPPED =
  /spend(ing)? (cap|limit)|monthly (api )?usage (threshold|limit)|specified (workspace )?api usage limits/i;
const NO_PLAN = /IneligibleTier|client is no longer supported|with your ChatGPT plan, upgrade/i;
const LIMITED =
  /\b(rate|usage)[ _-]?limit|too many requests|resource[_ ]exhausted|overloaded|exhausted your|at capacity|capacity is unavailable|high demand/i;
const NO_LOGIN =
  /no api key|api key (is )?(not valid|missing)|invalid[_ ]api[_ ]key|not logged in|unauthori[sz]ed|no authentication|authenticat\w+ (failed|required)|set an auth method|missing environment variable|(sign|log) in again/i;
const NO_MODEL = /model\b[^\n]{0,80}\b(not found|not available|not supported|does not exist)|ModelNotFound/i;
const BAD_OPTION = /^(error: )?(unknown (option|argument)|unexpected argument|invalid value)/im;

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** From words such as "try again in 2 hours 5 minutes" or "reset after 1h3m10s". */
function resetIn(message: string): number | undefined {
  const time = /(?:again in|retry in|retry after|resets? (?:in|after)) ~?((?:[\d.]+ ?[a-z]+[ ,]*)+)/i.exec(
    message,
  )?.[1];
  const parts = [...(time ?? "").matchAll(/([\d.]+) ?(?!ms|milli)([smhd])/g)];
  const wait = parts.reduce((total, [, count, unit = ""]) => total + Number(count) * (UNITS[unit] ?? 0), 0);
  return wait > 0 ? Date.now() + wait : undefined;
}

/** From Codex's "try again at Jan 3rd, 2027 3:45 PM", which is in local time and has no date on the same day. */
function resetAt(message: string): number | undefined {
  const [, day, time] = /again at (?:(\w{3} \d+(?:st|nd|rd|th)?, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  const date = day?.replace(/(?<=\d)[a-z]+/i, "") ?? new Date().toDateString();
  // It leaves the seconds out.
  return (time !== undefined && Date.parse(`${date} ${time}`) + 60_000) || undefined;
}

/** What a person has to do, if the message says that the account cannot pay. */
export function accountFix(title: string, message: string): string | undefined {
  if (CAPPED.test(message)) return `raise the spending cap of the account that ${title} uses, or wait until it resets`;
  if (NO_CREDIT.test(message)) return `add credit to the account that ${title} uses`;
  return NO_PLAN.test(message) ? `give ${title} an API key, or an account whose plan includes it` : undefined;
}

/** Tells what another attempt may mend from what waiting or a person must. */
export function endingAfter({ title, logIn }: { title: string; logIn: string }, failure: Failure): Ending {
  const { message } = failure;
  const status = failure.status ?? Number(STATUS.exec(message)?.[1]);
  const said = oneLine(message, 600);
  const unusable = (fix: string): Ending => ({ kind: "unusable", reason: `${title} cannot work: ${said}`, fix });

  const until = resetIn(message) ?? resetAt(message);
  // A usage limit may advertise a larger plan, and still say when it ends.
  if (until !== undefined && LIMITED.test(message) && !CAPPED.test(message)) return { kind: "rate-limit", until, said };
  const fix = accountFix(title, status === 402 ? "out of credits" : message);
  if (fix !== undefined) return unusable(fix);
  if (status === 401) return unusable(logIn);
  if (status === 429 || status === 529 || LIMITED.test(message)) return { kind: "rate-limit", until, said };
  if (status === 403 || NO_LOGIN.test(message)) return unusable(logIn);
  if (status === 404 || NO_MODEL.test(message))
    return unusable("correct `model` under `agents` in .gantry/config.yaml");
  if (BAD_OPTION.test(message))
    return unusable(`correct \`effort\` and \`args\` under \`agents\` in .gantry/config.yaml, or update ${title}`);
  return { kind: "crash", reason: `${title} failed: ${said}` };
}
