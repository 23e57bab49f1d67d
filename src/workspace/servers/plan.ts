// What gantry and the program that starts `worktree.servers` tell each other.

export interface Server {
  name: string;
  run: string;
  ready: string;
}

export interface ServersPlan {
  servers: Server[];
  /** Setup and an agent start without one that fails, since they may be what makes it work. */
  areRequired: boolean;
  /** Some port of the machine's can be reached, so somebody else's server could answer. */
  mayMeetOthers: boolean;
}

/** The program never passes these on from its command. `taken`: another server is in the place of one. */
export const SERVER_EXIT = { failed: 97, taken: 98 } as const;

export const PORT_IN_USE = /EADDRINUSE|address already in use/i;
