/** Something that a run asks of a forge or a tracker, and a way to try it that changes nothing there. */
export interface Right {
  /** Follows "may not", as in "open pull requests". */
  to: string;
  /** What a run does without it. Undefined if it cannot finish. */
  otherwise?: string;
  /** Throws the service's refusal. */
  attempt: () => Promise<unknown>;
}
