import { describe } from "vitest";
import { gauntlet } from "../../gauntlet/play.js";
import { honest, sample, shortcuts } from "../../gauntlet/python.js";

describe("Python sample", () => gauntlet(sample(), { honest, shortcuts }));
