// The services that CI or a Compose file names, and the servers that can stand in for them in a copy.
import * as z from "zod";
import { oneLine } from "../../system/text.ts";
import { type Config, SERVER_DATA } from "../schema.ts";
import { lines, list, shape, table, text, variables } from "./ci/job.ts";

export interface Service {
  image: string;
  env: Record<string, string>;
  /** On the machine. */
  port?: string;
}

type Servers = NonNullable<Config["worktree"]["servers"]>;

interface Recipe {
  name: string;
  images: RegExp;
  programs: string[];
  port: string;
  /** Inside the official image: exits with 0 once it answers on the network. */
  readyInImage: string;
  server(env: Service["env"], port: string, data: string): { create: string; run: string; ready: string };
}

export const COMPOSE_FILE = /^(?:docker-)?compose\.ya?ml$/;

/** A value goes into a shell and into SQL, so only a plain word is taken. `${NAME:-value}` gives its default. */
export const plainWord = (value = ""): string | undefined => /^(?:\$\{\w+:?-)?([\w.-]+)\}?$/.exec(value)?.[1];

/** What the images of MySQL and MariaDB make of their variables, as a command that writes SQL to `file`. */
function firstStatements(env: Service["env"], file: string): string {
  const value = (name: string): string | undefined => plainWord(env[`MARIADB_${name}`] ?? env[`MYSQL_${name}`]);
  const [database, user, password = "", rootPassword] = ["DATABASE", "USER", "PASSWORD", "ROOT_PASSWORD"].map(value);
  const statements = [
    database && `CREATE DATABASE IF NOT EXISTS \\\`${database}\\\`;`,
    user && `CREATE USER IF NOT EXISTS '${user}' IDENTIFIED BY '${password}';`,
    user && `GRANT ALL ON *.* TO '${user}';`,
    rootPassword && `ALTER USER root@localhost IDENTIFIED BY '${rootPassword}';`,
  ];
  // MariaDB reads one statement from each line.
  const words = statements.flatMap((each) => (each ? `"${each}" ` : []));
  return `printf '%s\\n' ${words.join("")}>${file}`;
}

const mysqlOn = (port: string): string =>
  `--bind-address=127.0.0.1 --port=${port} --socket="\${TMPDIR:-/tmp}/mysql-$$"`;

const RECIPES: Recipe[] = [
  {
    name: "postgres",
    images: /^postgres(?:ql)?$/,
    programs: ["initdb", "postgres", "pg_isready"],
    port: "5432",
    readyInImage: "pg_isready -h 127.0.0.1",
    server(env, port, data) {
      const user = plainWord(env.POSTGRES_USER) ?? "postgres";
      const database = plainWord(env.POSTGRES_DB) ?? user;
      const more = ` && echo 'CREATE DATABASE "${database}"' | postgres --single -D ${data} postgres`;
      return {
        create: `initdb -N -A trust -U ${user} ${data}${database === "postgres" ? "" : more}`,
        run: `postgres -D ${data} -p ${port} -k '' -F`,
        ready: `pg_isready -h 127.0.0.1 -p ${port}`,
      };
    },
  },
  {
    name: "mysql",
    images: /^mysql$/,
    programs: ["mysqld", "mysqladmin"],
    port: "3306",
    readyInImage: "mysqladmin -h 127.0.0.1 ping",
    server(env, port, data) {
      const mysqld = `mysqld --no-defaults --datadir="$PWD/${data}"`;
      return {
        create: `${firstStatements(env, `${data}.sql`)} && ${mysqld} --initialize-insecure --init-file="$PWD/${data}.sql"`,
        run: `${mysqld} ${mysqlOn(port)} --mysqlx=OFF`,
        ready: `mysqladmin --no-defaults -h 127.0.0.1 -P ${port} ping`,
      };
    },
  },
  {
    name: "mariadb",
    images: /^mariadb$/,
    programs: ["mariadbd", "mariadb-install-db", "mariadb-admin"],
    port: "3306",
    readyInImage: "mariadb-admin -h 127.0.0.1 ping",
    server(env, port, data) {
      // Its log is a file of 96 MB by default, which each command would have to put back.
      const options = `--no-defaults --datadir="$PWD/${data}" --innodb-log-file-size=8M`;
      return {
        create: `${firstStatements(env, `${data}.sql`)} && mariadb-install-db ${options} --auth-root-authentication-method=normal --skip-test-db`,
        // Its installer has accounts turned off, so the statements run at each start.
        run: `mariadbd ${options} ${mysqlOn(port)} --init-file="$PWD/${data}.sql"`,
        ready: `mariadb-admin --no-defaults -h 127.0.0.1 -P ${port} ping`,
      };
    },
  },
  {
    name: "mongodb",
    images: /^mongo(?:db)?$/,
    programs: ["mongod", "bash"],
    port: "27017",
    readyInImage: "mongosh --quiet --eval 1",
    server: (_env, port, data) => ({
      create: `mkdir ${data}`,
      run: `mongod --dbpath ${data} --bind_ip 127.0.0.1 --port ${port} --nounixsocket`,
      // Its shell is a download of its own, and it opens its port only once it is ready.
      ready: `bash -c ': >/dev/tcp/127.0.0.1/${port}'`,
    }),
  },
  {
    name: "redis",
    images: /^redis$/,
    programs: ["redis-server", "redis-cli"],
    port: "6379",
    readyInImage: "redis-cli ping",
    server: (_env, port, data) => ({
      create: `mkdir ${data}`,
      run: `redis-server --bind 127.0.0.1 --port ${port} --dir ${data}`,
      ready: `redis-cli -p ${port} ping | grep -q PONG`,
    }),
  },
];

const serviceSchema = shape({
  image: text,
  name: text,
  env: variables,
  variables,
  environment: z.unknown().optional(),
  ports: list,
});

/** Each CI system and Compose write a service as an image's name, or as a mapping with much the same keys. */
export function serviceOf(value: unknown): Service {
  if (typeof value === "string") return { image: value, env: {} };
  const { image, name, env, variables: own, environment, ports } = serviceSchema.parse(value);
  const listed = lines.parse(environment).map((entry) => entry.split(/=(.*)/s, 2) as [string, string]);
  const port = /(?:^|:)(\d+):\d+(?:\/tcp)?$/.exec(text.parse(ports[0]))?.[1];
  return {
    image: image || name,
    env: { ...env, ...own, ...variables.parse(environment), ...Object.fromEntries(listed) },
    port,
  };
}

/** Those that are not built from the project. */
export const servicesInCompose = (document: unknown): Service[] =>
  Object.values(table.parse(table.parse(document).services))
    .filter((each) => table.parse(each).build === undefined)
    .map(serviceOf)
    .filter(({ image }) => image !== "");

export const recipeFor = ({ image }: Service): Recipe | undefined =>
  RECIPES.find(({ images }) => images.test(image.replace(/^.*\/|[:@].*$/g, "")));

export const canRunInCopy = (service: Service, isInstalled: (program: string) => boolean): boolean =>
  recipeFor(service)?.programs.every(isInstalled) ?? false;

/** A server for each kind of service whose programs are installed, and a note on every service. The first of a kind counts. */
export function serversFor(
  services: readonly Service[],
  isInstalled: (program: string) => boolean,
): { servers: Servers; notes: string[] } {
  const servers: Servers = {};
  const notes = new Set<string>();
  for (const service of services) {
    const recipe = recipeFor(service);
    const image = oneLine(service.image, 80);
    if (!recipe || !canRunInCopy(service, isInstalled)) {
      const install = recipe ? `put ${recipe.programs.join(", ")} on your PATH for worktree.servers, or ` : "";
      notes.add(
        `the project uses the service ${image}, and nothing starts it; if tests need it, ${install}start it in worktree.services (gantry docs database)`,
      );
    } else if (!Object.hasOwn(servers, recipe.name)) {
      const data = `${SERVER_DATA}/${recipe.name}`;
      const { create, run, ready } = recipe.server(service.env, service.port ?? recipe.port, data);
      const first = `mkdir -p ${SERVER_DATA} && echo '*' >${SERVER_DATA}/.gitignore && ${create}`;
      servers[recipe.name] = { run: `[ -d ${data} ] || { ${first}; } && exec ${run}`, ready };
      notes.add(
        `each copy gets a server of its own in place of ${image}; if it needs migrations, they belong in worktree.setup`,
      );
    }
  }
  return { servers, notes: [...notes] };
}
