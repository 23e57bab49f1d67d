// Real database servers, from conda-forge and Debian. They are large, so with QUICK=1 they are neither installed nor tested.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "../../kit/script.js";
import { aptInstall } from "../apt.mjs";
import { condaInstall } from "../conda.mjs";

const FOLDER = fileURLToPath(new URL("../../../.services/databases", import.meta.url));
export const DATABASE_PROGRAMS = path.join(FOLDER, "bin");

const PACKAGES = {
  postgresql: ["initdb", "postgres", "pg_isready", "psql"],
  "mysql-server mysql-client": ["mysqld", "mysqladmin", "mysql"],
  "mongodb=7": ["mongod"],
  "redis-server": ["redis-server", "redis-cli"],
};

export function install() {
  if (process.env.QUICK) return;
  aptInstall("mariadb-server-core", "mariadb-client");
  fs.mkdirSync(DATABASE_PROGRAMS, { recursive: true });
  for (const [packages, programs] of Object.entries(PACKAGES)) {
    const source = condaInstall(path.join(FOLDER, programs[0]), ...packages.split(" "));
    for (const name of programs) {
      const launcher = `#!/bin/sh\nexec ${quote(path.join(source, name))} "$@"\n`;
      fs.writeFileSync(path.join(DATABASE_PROGRAMS, name), launcher, { mode: 0o755 });
    }
  }
}
