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
  server(env: Service["env"], port: string, data: string): { create: string; run: string; ready: string };
}

export const COMPOSE_FILE = /^(?:docker-)?compose\.ya?ml$/;

/** A value goes into a shell and into SQL, so only a plain word is taken. `${NAME:-value}` gives its default. */
const word = (value = ""): string | undefined => /^(?:\$\{\w+:?-)?([\w.-]+)\}?$/.exec(value)?.[1];

const RECIPES: Recipe[] = [
  {
    name: "postgres",
    images: /^postgres(?:ql)?$/,
    programs: ["initdb", "postgres", "pg_isready"],
    port: "5432",
    server(env, port, data) {
      const user = word(env.POSTGRES_USER) ?? "postgres";
      const database = word(env.POSTGRES_DB) ?? user;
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
    server(env, port, data) {
      const database = word(env.MYSQL_DATABASE);
      const user = word(env.MYSQL_USER);
      const rootPassword = word(env.MYSQL_ROOT_PASSWORD);
      const statements = [
        database && `CREATE DATABASE \\\`${database}\\\`;`,
        user &&
          `CREATE USER '${user}' IDENTIFIED BY '${word(env.MYSQL_PASSWORD) ?? ""}'; GRANT ALL ON *.* TO '${user}';`,
        rootPassword && `ALTER USER root@localhost IDENTIFIED BY '${rootPassword}';`,
      ].filter(Boolean);
      const mysqld = `mysqld --no-defaults --datadir="$PWD/${data}"`;
      return {
        create: `echo "${statements.join(" ")}" >${data}.sql && ${mysqld} --initialize-insecure --init-file="$PWD/${data}.sql"`,
        run: `${mysqld} --bind-address=127.0.0.1 --port=${port} --socket="\${TMPDIR:-/tmp}/mysql-$$" --mysqlx=OFF`,
        ready: `mysqladmin --no-defaults -h 127.0.0.1 -P ${port} ping`,
      };
    },
  },
  {
    name: "redis",
    images: /^redis$/,
    programs: ["redis-server", "redis-cli"],
    port: "6379",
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

const recipeFor = ({ image }: Service): Recipe | undefined =>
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
