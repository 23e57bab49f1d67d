// One ticket on the demo project, and `status` on the result.
import { AGENT, GANTRY, stage } from "../demo/stage.mjs";
import { checkSameWork, floor } from "./floor.mjs";
import { compare, emptyNode, lending, time } from "./measure.mjs";

const withGantry = () => [process.execPath, GANTRY, "run", "tickets/compound.md"];
const withScript = (place) => floor("demo", place, [process.execPath, AGENT]);
const staged = lending(stage);

export function ticket() {
  checkSameWork("node", staged, withGantry, withScript);
  const timed = (command) => () => staged((place) => time(command(place), place));
  return [{ name: "one ticket / bare script", target: 1.2, ...compare(9, timed(withGantry), timed(withScript)) }];
}

export function status() {
  return staged((place) => {
    time(withGantry(), place);
    const asked = () => time([process.execPath, GANTRY, "status"], place);
    return [{ name: "status / node -e 0", target: 2, ...compare(41, asked, emptyNode(place)) }];
  });
}
