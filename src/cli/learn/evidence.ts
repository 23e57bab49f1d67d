// A check counts as learnt while the file with its evidence is there.
import { safeName } from "../../system/text.ts";

export const LESSONS_FOLDER = ".gantry/lessons";

export const lessonFile = (check: string): string => `${LESSONS_FOLDER}/${safeName(check)}.md`;
