import { honest, sample, shortcuts } from "../../gauntlet/javascript.js";
import { gauntlet } from "../../gauntlet/play.js";

gauntlet(sample, { honest, shortcuts });
