// A scripted stand-in for the model APIs. No model is involved.
import http from "node:http";
import { WIRE_FORMATS } from "./wire-formats.mjs";

/** The conversation itself says how far a script has come, so that turns can run side by side. */
function replyTo(asked, wire, scripts) {
  const prompts = wire.prompts(asked);
  const script = scripts.find(({ prompt = "" }) => prompts.some((text) => new RegExp(prompt).test(text)));
  if (!script) return { status: 400, type: "invalid_request_error", message: "No script matches this prompt." };
  return script.replies[wire.replied(asked)] ?? script.replies.at(-1);
}

/**
 * A script is `{ prompt?, replies }`, where `prompt` is a regular expression. A reply is `{ tool, input }`,
 * `{ text }`, `{ status, type, message, headers? }` or `{ hang: true }`, and the last one repeats.
 */
export async function serveScriptedModel(scripts, port, onHang) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const wire = WIRE_FORMATS.find(({ path }) => path.test(request.url.split("?")[0]));
    if (!wire) return response.writeHead(404).end();
    const asked = JSON.parse(body);
    const id = requests.push(asked);
    const reply = replyTo(asked, wire, scripts);
    if (reply.hang) return onHang();
    if (reply.status) {
      const error = { type: reply.type, code: reply.status, message: reply.message };
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(wire.stream(reply, id, asked.model));
  });
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  return { requests };
}
