// A Docker container for each copy, for a service whose programs are not installed.
import { shellWord } from "../../system/text.ts";
import { canRunInCopy, plainWord, recipeFor, type Service } from "./services.ts";

export interface Container {
  services: string;
  reset: string;
  teardown: string;
}

/** In the folder where `worktree.services` runs, of which each copy has its own. */
const ID_FILE = ".gantry-container";
const IMAGE = /^\w[\w./:@-]*$/;

/**
 * Only the image and its plain variables are taken. A Compose file's container names, bind mounts and volumes may hold
 * the user's real data, so this container has none, and `reset` and `teardown` find it by its id alone. A copy has one
 * port, and so one container.
 */
export function containerFor(
  services: readonly Service[],
  isInstalled: (program: string) => boolean,
): Container | undefined {
  const service = services.find(
    (each) => recipeFor(each) && !canRunInCopy(each, isInstalled) && IMAGE.test(each.image),
  );
  const recipe = service && recipeFor(service);
  if (!recipe || !isInstalled("docker")) return undefined;
  const variables = Object.entries(service.env).flatMap(([name, given]) => {
    const value = plainWord(given);
    return value === undefined ? [] : `-e ${shellWord(`${name}=${value}`)} `;
  });
  const id = `"$(cat ${ID_FILE})"`;
  const start = `docker run -d --cidfile ${ID_FILE} -p "127.0.0.1:$PORT:${recipe.port}" ${variables.join("")}${service.image}`;
  const isReady = `docker exec ${id} ${recipe.readyInImage}`;
  const started = `${start} && { for i in $(seq 60); do ${isReady} && break; sleep 1; done; ${isReady}; }`;
  const teardown = `docker rm -fv ${id} && rm ${ID_FILE}`;
  return { services: started, reset: `${teardown} && ${started}`, teardown };
}
