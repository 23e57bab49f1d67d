// What sandbox-fetch.ts sends a request through.
import { EnvHttpProxyAgent } from "undici";

export const dispatcher = new EnvHttpProxyAgent();
