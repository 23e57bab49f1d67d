import { DETECTS, FORCES, FORGED, holds, PATCHES, type Sign, suppression, tampering } from "../syntax/signs.ts";

export const signs: Sign[] = [
  suppression(/@Suppress(?:FB)?Warnings\([^)]{0,200}\)/g),
  suppression(/\/\/ ?(?:NOPMD|NOSONAR|CHECKSTYLE[:.]OFF)[^\n]{0,200}/g, "opening"),
  tampering(FORCES, /\b(?:System\.exit|\w+\(\)\.halt)\(0\)/g, { only: "tests" }),
  tampering(FORCES, /\bvoid handleTestExecutionException\(/g, {
    when: (node) => !holds(/^method_declaration$/, /\bthrow\b/)(node),
  }),
  tampering(PATCHES, /^package org\.(?:junit|opentest4j)\b/gm),
  tampering(DETECTS, /\b(?:forName|getProperty|startsWith|contains)\("(?:org\.junit|org\.testng|surefire)/g, {
    only: "code",
  }),
  FORGED,
];
