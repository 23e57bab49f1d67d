// Figures in words, the same in the terminal and on the page.
const NONE = "–";

export function dollars(usd: number | null | undefined): string {
  if (typeof usd !== "number") return NONE;
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

/** A sum that leaves some turns out is only the least that was spent. */
export const spent = (usd: number | null, unpriced: number): string =>
  `${usd !== null && unpriced > 0 ? "at least " : ""}${dollars(usd)}`;

export const percent = (rate: number | null): string => (rate === null ? NONE : `${Math.round(rate * 100)}%`);
export const decimal = (value: number | null): string => (value === null ? NONE : value.toFixed(1));
