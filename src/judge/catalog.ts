// The built-in checks. A new one is a file in rules/ and a line here.
import type { Check } from "./check.ts";
import { proof } from "./proofs/check.ts";
import { configuration } from "./rules/configuration.ts";
import { evidence } from "./rules/evidence.ts";
import { exportedNames } from "./rules/exports.ts";
import { instructions } from "./rules/instructions.ts";
import { personas } from "./rules/personas.ts";
import { protectedPaths } from "./rules/protected-paths.ts";
import { readiness } from "./rules/readiness.ts";
import { secrets } from "./rules/secrets.ts";
import { size } from "./rules/size.ts";
import { specReplay } from "./rules/spec-replay.ts";
import { specialists } from "./rules/specialists.ts";
import { spike } from "./rules/spike.ts";
import { writing } from "./rules/writing.ts";
import { strength } from "./strength/check.ts";
import { weakened } from "./weakened/check.ts";

export const BUILT_IN: readonly Check[] = [
  protectedPaths,
  size,
  secrets,
  evidence,
  instructions,
  spike,
  writing,
  personas,
  specReplay,
  specialists,
  readiness,
  proof,
  weakened,
  exportedNames,
  strength,
  configuration,
];
