// What sandbox-fetch.ts sends a request through. Not from undici's index, which would replace the global dispatcher.
import EnvHttpProxyAgent from "undici/lib/dispatcher/env-http-proxy-agent.js";

export const dispatcher = new EnvHttpProxyAgent();
