import type { Ending } from "../../ports/harness.ts";
import { oneLine } from "../../system/text.ts";
import type { Failure } from "./events.ts";

// Several programs give the status only inside their message, so the message is all there is to go by.
const STATUS = /(?:^|\b(?:status|HTTP|code|error)\W{0,3})([45]\d\d)\b/i;
const NO_CREDIT =
  /insufficient[_ ](quota|credit|balance|funds)|credit balance|quota exceeded\. check your plan|no quota/i;
const LIMITED = /\b(rate|usage)[ _-]?limit|too many requests|resource[_ ]exhausted|overloaded|exhausted your/i;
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

/** Tells what another attempt may mend from what waiting or a person must. */
export function endingAfter({ title, logIn }: { title: string; logIn: string }, failure: Failure): Ending {
  const { message } = failure;
  const status = failure.status ?? Number(STATUS.exec(message)?.[1]);
  const said = oneLine(message, 600);
  const unusable = (fix: string): Ending => ({ kind: "unusable", reason: `${title} cannot work: ${said}`, fix });

  if (status === 402 || NO_CREDIT.test(message)) return unusable(`add credit to the account that ${title} uses`);
  if (status === 401) return unusable(logIn);
  if (status === 429 || status === 529 || LIMITED.test(message)) return { kind: "rate-limit", until: resetIn(message) };
  if (status === 403 || NO_LOGIN.test(message)) return unusable(logIn);
  if (status === 404 || NO_MODEL.test(message))
    return unusable("correct `model` under `agents` in .gantry/config.yaml");
  if (BAD_OPTION.test(message))
    return unusable(`correct \`effort\` and \`args\` under \`agents\` in .gantry/config.yaml, or update ${title}`);
  return { kind: "crash", reason: `${title} failed: ${said}` };
}
