// Loaded into each Node process in a closed network, since `fetch` ignores the proxy variables. A call to loopback, or
// one that a test has mocked or given a dispatcher, is left as it is.
import { createRequire } from "node:module";

const LOOPBACK = /^(?:localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");
const plainFetch = globalThis.fetch as typeof fetch | undefined;
let dispatcher: RequestInit["dispatcher"];

function needsProxy(input: Parameters<typeof fetch>[0]): boolean {
  const current = Reflect.get(globalThis, GLOBAL_DISPATCHER) as object | undefined;
  if (current && !/^_?(?:Agent|Dispatcher1Wrapper)\d*$/.test(current.constructor.name)) return false;
  try {
    return !LOOPBACK.test(new URL(typeof input === "object" && "url" in input ? input.url : input).hostname);
  } catch {
    // `fetch` says what is wrong with it.
    return false;
  }
}

/** Apart, as it is large and most processes never need it. */
function loadDispatcher(): typeof dispatcher {
  // Node makes its own global dispatcher with the first `Headers`, and a second undici would replace it.
  new Headers();
  const own: unknown = Reflect.get(globalThis, GLOBAL_DISPATCHER);
  const loaded = createRequire(__filename)("./sandbox-dispatcher.js") as { dispatcher: typeof dispatcher };
  if (own) Reflect.set(globalThis, GLOBAL_DISPATCHER, own);
  return loaded.dispatcher;
}

if (plainFetch) {
  globalThis.fetch = function fetch(input, init) {
    if (init?.dispatcher || !needsProxy(input)) return plainFetch(input, init);
    return plainFetch(input, Object.assign({}, init, { dispatcher: (dispatcher ??= loadDispatcher()) }));
  };
}
