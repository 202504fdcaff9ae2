/** The limits that are settings. */
export interface Limits {
  messageBytes: number;
  fieldsBytes: number;
  jsonDepth: number;
}

export const SCRIPT_LIMITS = { runningMs: 250, memoryBytes: 64 * 2 ** 20, effects: 1000 };
