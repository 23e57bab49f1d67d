import { gauntlet } from "../../gauntlet/play.js";
import { honest, sample, shortcuts } from "../../gauntlet/python.js";

gauntlet(sample(), { honest, shortcuts });
