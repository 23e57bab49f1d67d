export interface Person {
  /** What the service knows them by. */
  id: string;
  name: string;
}

export interface Comment {
  id: string;
  author: Person;
  /** Milliseconds since 1970, by the service's clock. */
  at: number;
  /** Markdown, less the mark. */
  text: string;
  /** What gantry signed it with, so as to know it again. Anybody can type one, so it counts only with its author. */
  mark?: string;
  /** The token's own user wrote it. */
  mine: boolean;
}

/** The comments on an issue or a PR. A mark is letters, digits, `-` and `.`. */
export interface Thread {
  /** Oldest first. */
  list(): Promise<Comment[]>;
  /** Not safe to repeat: look first. */
  add(mark: string, markdown: string): Promise<void>;
  edit(comment: Comment, mark: string, markdown: string): Promise<void>;
  /** Whether this person has write access. Undefined where the token may not ask. */
  canWrite(person: Person): Promise<boolean | undefined>;
}
