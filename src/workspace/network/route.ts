import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import net from "node:net";
import { type Endpoint, isListed, LOCALHOST } from "../../system/hosts.ts";

// Where the proxy sends a connection, if anywhere.

/** The proxy that the user's own programs go through. */
export interface Upstream {
  http?: string;
  https?: string;
  /** As in NO_PROXY. */
  except?: string;
}

export type Route =
  /** The addresses that were checked, so that a second look-up cannot give others. */
  | { kind: "direct"; addresses: string[] }
  | { kind: "upstream"; proxy: URL }
  /** `needs` is the entry that would let it through. */
  | { kind: "refused"; needs: string };

function blockList(...subnets: string[]): (address: string) => boolean {
  const list = new net.BlockList();
  const family = (address: string): "ipv4" | "ipv6" => (net.isIPv6(address) ? "ipv6" : "ipv4");
  for (const [address = "", bits] of subnets.map((each) => each.split("/")))
    list.addSubnet(address, Number(bits), family(address));
  return (address) => list.check(address, family(address));
}

const isLoopback = blockList("127.0.0.0/8", "0.0.0.0/8", "::/127");
/** Where clouds hand a machine its credentials. */
const isLinkLocal = blockList("169.254.0.0/16", "fe80::/10", "fd00:ec2::/32", "100.100.100.200/32");

function upstreamFor({ http, https, except = "" }: Upstream, target: Endpoint, isSecure: boolean): URL | undefined {
  const given = isSecure ? (https ?? http) : http;
  const entries = except.split(/[\s,]+/).filter(Boolean);
  const subnets = entries.filter(
    (entry) => /^[\d.]+\/(?:[12]?\d|3[0-2])$/.test(entry) && net.isIP(entry.split("/")[0] ?? ""),
  );
  const names = entries.map((entry) => entry.replace(/^\*?\./, "")).flatMap((name) => [name, `*.${name}`]);
  if (!given || isListed(names, target) || (net.isIP(target.host) && blockList(...subnets)(target.host)))
    return undefined;
  return new URL(given.includes("://") ? given : `http://${given}`);
}

const NAME_LIFE = 30_000;
const lookUps = new Map<string, { at: number; found: Promise<LookupAddress[]> }>();

/** An install opens hundreds of connections to one host, and a resolver that is asked for each drops queries. */
function lookUp(host: string): Promise<LookupAddress[]> {
  const known = lookUps.get(host);
  if (known && Date.now() - known.at < NAME_LIFE) return known.found;
  const found = dns.lookup(host, { all: true });
  for (const [name, { at }] of lookUps) if (Date.now() - at >= NAME_LIFE) lookUps.delete(name);
  lookUps.set(host, { at: Date.now(), found });
  return found;
}

export async function routeTo(
  { allow, upstream }: { allow: readonly string[]; upstream: Upstream },
  { host, port }: Required<Endpoint>,
  isSecure: boolean,
): Promise<Route> {
  if (!isListed(allow, { host, port })) {
    const isWeb = host !== LOCALHOST && (port === 80 || port === 443);
    return { kind: "refused", needs: isWeb ? host : `${host}:${port}` };
  }
  if (host === LOCALHOST) return { kind: "direct", addresses: ["127.0.0.1", "::1"] };

  const proxy = upstreamFor(upstream, { host, port }, isSecure);
  // Behind a company's proxy, often only the proxy can look a name up.
  const found = await lookUp(host).catch((error: unknown) => {
    if (proxy) return [];
    lookUps.delete(host);
    throw error;
  });
  const addresses = found.map(({ address }) => address);
  // Whoever owns an allowed name decides where it points.
  const unlisted = addresses.find(
    (address) =>
      !isListed(allow, { host: address, port }) &&
      (isLinkLocal(address) || (isLoopback(address) && !isListed(allow, { host: LOCALHOST, port }))),
  );
  if (unlisted !== undefined)
    return { kind: "refused", needs: `${isLoopback(unlisted) ? LOCALHOST : unlisted}:${port}` };
  return proxy ? { kind: "upstream", proxy } : { kind: "direct", addresses };
}
