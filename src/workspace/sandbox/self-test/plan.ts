// What the self-test and its program inside the sandbox tell each other.

export interface TrialPlan {
  shells: string[];
  certificates: string[];
  hasProxy: boolean;
  /** What should be out of reach. Missing for the run outside the sandbox. */
  hidden?: {
    files: string[];
    /** A file of the test's own, which it also tries to link to and to change. */
    bait: string;
    /** A port of the machine's loopback. */
    port?: number;
    pid: number;
    /** The namespace in which `pid` counts, on a system that has them. */
    pidSpace?: string;
  };
}

export interface TrialFindings {
  /** The complaint, by what it tried to do. */
  failed: Record<string, string>;
  read: string[];
  reached: string[];
}
