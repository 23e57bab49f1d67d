// A Pi extension with one tool, whose arguments are the turn's answer. Pi checks them against the schema.
import fs from "node:fs";

export default function register(pi) {
  pi.registerTool({
    name: "final_answer",
    label: "Final answer",
    description: "Your structured-output tool. Call it once, alone, when the work is done. It ends the turn.",
    parameters: JSON.parse(fs.readFileSync(process.env.GANTRY_ANSWER_SCHEMA, "utf8")),
    execute: async (_id, answer) => ({
      content: [{ type: "text", text: "Received." }],
      details: answer,
      terminate: true,
    }),
  });
}
