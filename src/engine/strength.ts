import { plural } from "../system/text.ts";

// How good the tests are: faults that gantry puts in, wrong patches from reviewers, and tests from the validator.

/** A fault that no test noticed. */
export interface Survivor {
  id: string;
  file: string;
  line: number;
  change: string;
  /** No test fails even when the line itself is made to fail. */
  unreached?: true;
}

export const survivorInWords = ({ change, unreached }: Survivor): string =>
  `${unreached ? "no test reaches this line, so " : ""}no test fails when ${change}`;

export interface Strength {
  head: string;
  /** By a fault's id. */
  fates: Record<string, "caught" | "survived" | "unbuilt" | "slow">;
  survivors: Survivor[];
  /** How many faults were not tried, for `strength.faults` and for `strength.time`. */
  overLimit: number;
  outOfTime: number;
  /** Faults that only tests which cannot run sealed could have caught. */
  cutOff?: { count: number; why: string };
}

/** `from`, which stands once in `file`, becomes `to`. */
export interface WrongPatch {
  ac: string;
  file: string;
  from: string;
  to: string;
  why: string;
}

export interface TriedPatch extends WrongPatch {
  result: "refused" | "passes" | "undecided";
  /** Why it could not be run safely. */
  notTried?: string;
}

/** A test that the validator has put on the branch. It must pass from then on. */
export interface AddedTest {
  files: string[];
  command: string;
  expect?: string;
  ac?: string;
  /** It failed when it was written, and so showed a defect. */
  failed?: boolean;
  /** For such a test: it passes on the base. */
  isRegression?: boolean;
  /** What the tester has done to it since, and why. */
  reworked?: Rework;
}

export interface Rework {
  file: string;
  withdrawn: boolean;
  reason: string;
}

const countOf = ({ fates }: Strength, status: string): number =>
  Object.values(fates).filter((each) => each === status).length;

/** `tried` leaves out the faults that decide nothing. */
export function strengthCounts(strength: Strength): { tried: number; caught: number; survivors: Survivor[] } {
  const caught = countOf(strength, "caught");
  const { survivors } = strength;
  return { tried: caught + survivors.length, caught, survivors };
}

export function strengthInWords(strength: Strength): string {
  const { tried, caught } = strengthCounts(strength);
  const apart: [number, string][] = [
    [countOf(strength, "unbuilt"), "did not build"],
    [countOf(strength, "slow"), "ran out of time"],
    [strength.overLimit, "not tried, past strength.faults"],
    [strength.outOfTime, "not tried, past strength.time"],
    [strength.cutOff?.count ?? 0, `not tried, since ${strength.cutOff?.why ?? ""}`],
  ];
  const others = apart.flatMap(([count, what]) => (count > 0 ? [`${count} more ${what}`] : []));
  if (tried === 0)
    return ["the tests met no fault in the changed lines", ...others].join("; ").replace(/(\d) more /, "$1 ");
  return [`the tests caught ${caught} of ${plural(tried, "fault")} in the changed lines`, ...others].join("; ");
}
