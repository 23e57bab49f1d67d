/** The keys that say where traces go. */
export const telemetryKeys = {};
