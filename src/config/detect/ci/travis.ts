import { type CiSystem, lines, list, shape } from "./job.ts";

const travisSchema = shape({ before_script: lines, script: lines, services: list });

export const travis: CiSystem = {
  files: /^\.travis\.yml$/,
  jobs(document) {
    const { before_script, script, services } = travisSchema.parse(document);
    const steps = [...before_script, ...script].map((each) => ({ script: each }));
    return [{ steps, sharesShell: true, services }];
  },
};
