// The system's services that a confined process may call. They work outside the sandbox, so the rest are closed: the
// clipboard, Spotlight, preferences and background downloads among them.
import type { Limits } from "../../ports/sandbox.ts";

const COMMON = [
  // Users, groups, and each user's temporary folders
  ...["system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper"],
  ...["logd", "system.logger", "system.notification_center", "PowerManagement.control"],
  // Node sets a process's title through these. Opening an application is closed apart from them.
  ...["lsd.mapdb", "coreservices.launchservicesd"],
  ...["fonts", "FontObjectsServer", "FSEvents"],
  // Go verifies certificates through the first, and Rust's HTTP client asks the others for proxies.
  ...["trustd.agent", "SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration"],
];
const OPEN_NETWORK = ["networkd", "ocspd", "dnssd.service"];
const KEYCHAIN = ["SecurityServer", "securityd.xpc"];

export function serviceRules({ rules, network }: Limits): string[] {
  const hasKeychain = rules.some(
    ({ access, path }) => (access === "read" || access === "write") && path.endsWith("/Library/Keychains"),
  );
  const names = [...COMMON, ...(network ? [] : OPEN_NETWORK), ...(hasKeychain ? KEYCHAIN : [])];
  return [
    "(deny mach-lookup)",
    ...names.map((name) => `(allow mach-lookup (global-name "com.apple.${name}"))`),
    // Chromium's processes find each other under such a name.
    '(allow mach-lookup (global-name-regex #"[.]MachPortRendezvousServer[.]"))',
  ];
}
