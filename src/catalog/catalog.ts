// The built-in checks. A new one is a file in checks/ and a line here.
import type { Check } from "./check.ts";
import { configuration } from "./checks/configuration.ts";
import { evidence } from "./checks/evidence.ts";
import { instructions } from "./checks/instructions.ts";
import { personas } from "./checks/personas.ts";
import { proof } from "./checks/proof.ts";
import { protectedPaths } from "./checks/protected-paths.ts";
import { readiness } from "./checks/readiness.ts";
import { secrets } from "./checks/secrets.ts";
import { size } from "./checks/size.ts";
import { specialists } from "./checks/specialists.ts";
import { specReplay } from "./checks/spec-replay.ts";
import { spike } from "./checks/spike.ts";
import { weakened } from "./checks/weakened.ts";
import { writing } from "./checks/writing.ts";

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
  configuration,
];
