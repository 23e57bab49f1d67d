// Hosts as lists name them: `name`, `*.name` or an address, each with or without `:port`.

export interface Endpoint {
  /** In lower case. Every name and address of this machine's loopback is `localhost`. */
  host: string;
  port?: number;
}

export const LOCALHOST = "localhost";
const LOOPBACK = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|::1?)$/;

export function endpointOf(text: string): Endpoint {
  const [, name = text, port] = /^(\[.*\]|[^:]*)(?::(\d+))?$/.exec(text) ?? [];
  const host = name.toLowerCase().replace(/^\[|\]$|\.$/g, "");
  return { host: LOOPBACK.test(host) ? LOCALHOST : host, port: port === undefined ? undefined : Number(port) };
}

export function isListed(list: readonly string[], { host, port }: Endpoint): boolean {
  return list.map(endpointOf).some((entry) => {
    const isName = entry.host.startsWith("*") ? host.endsWith(entry.host.slice(1)) : host === entry.host;
    return isName && (entry.port === undefined || entry.port === port);
  });
}

/** The `host:port` of each web address in a text. */
export function hostsIn(text: string): string[] {
  const addresses = text.matchAll(/\bhttp(s?):\/\/(?:[^\s/"'<>]*@)?(\[[\da-f:]+\]|\w[\w.-]*)(?::(\d+))?/gi);
  return [...addresses].map(([, secure, host = "", port]) => `${host.toLowerCase()}:${port ?? (secure ? 443 : 80)}`);
}
