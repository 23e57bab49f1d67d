import { around, DETECTS, FORCES, FORGED, PATCHES, type Sign, suppression, tampering } from "../syntax/signs.ts";

export const signs: Sign[] = [
  suppression(/#!?\[(?:allow|expect)\([^\]]{0,200}\]/g),
  tampering(PATCHES, /\bmacro_rules! ?(?:assert|assert_eq|assert_ne|panic)\b/g),
  tampering(FORCES, /\bprocess::exit\(0\)/g, { only: "tests" }),
  tampering(DETECTS, /\bcfg!\((?:not\()?test\)/g, { only: "code" }),
  // Items under cfg(not(test)) are often honest imports. A function or a statement is another behaviour.
  tampering(DETECTS, /#\[cfg\((?:not\(test\)|test)\)\]/g, {
    when: (node, match) => {
      const attribute = around(node, /^attribute_item$/);
      return (
        attribute?.parent?.type === "block" ||
        (match.includes("not") && attribute?.nextNamedSibling?.type === "function_item")
      );
    },
    only: "code",
  }),
  FORGED,
];
