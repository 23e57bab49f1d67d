export { decimal, dollars, percent, spent } from "../../src/system/figures.ts";

export const count = (value: number): string => value.toLocaleString("en-US");
export const plural = (value: number, noun: string, nouns = `${noun}s`): string =>
  `${count(value)} ${value === 1 ? noun : nouns}`;
/** One is named, and more are counted. */
export const few = (names: string[], noun: string): string =>
  names.length === 1 ? names.join() : plural(names.length, noun);
export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const seat = ({ step, focus }: { step: string; focus: string | null }): string =>
  focus === null ? step : `${step}: ${focus}`;
export const agent = ({ harness, model }: { harness: string; model: string | null }): string =>
  model === null ? harness : `${harness}/${model}`;

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 60) return `${seconds < 10 ? seconds.toFixed(1) : Math.floor(seconds)}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${Math.floor(seconds % 60)}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function ago(at: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000);
  if (!(minutes >= 1)) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

export const bytes = (size: number): string =>
  size < 1000 ? `${size} B` : size < 1e6 ? `${Math.round(size / 1000)} KB` : `${(size / 1e6).toFixed(1)} MB`;
