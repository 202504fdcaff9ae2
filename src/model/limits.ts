/** The limits that are settings. */
export interface Limits {
  messageBytes: number;
  fieldsBytes: number;
  jsonDepth: number;
}

export const DEFAULT_LIMITS: Limits = { messageBytes: 50 * 2 ** 20, fieldsBytes: 2 ** 20, jsonDepth: 64 };

export const SCRIPT_LIMITS = { runningMs: 250, memoryBytes: 64 * 2 ** 20, effects: 1000, hops: 16, lookUps: 5000 };

/** Each child adds `effectsEach` to the effects that the event which spawns it may have in all. */
export const CHILD_LIMITS = { inEvent: 1000, ofItem: 5000, effectsEach: 10, echoes: 100 };

export const PRIVILEGED_LIMITS = { runningMs: 30_000, eventsInJob: 100 };

/** Of the server's environment, privileged scripts are handed only the settings whose names begin so. */
export const SCRIPT_SETTINGS = 'BUCKSLIP_SCRIPT_';

/** Characters. RFC 5322 allows no more in one line. */
export const MAX_SUBJECT = 998;
export const MAX_COMMENT = 20_000;
export const MAX_ATTACHMENTS = 1000;

/** A page of any list ends with the row that brings it to this size. */
export const MAX_PAGE_BYTES = 8 * 2 ** 20;
/** Events commit together only while what they bring, load and produce stays below this. */
export const MAX_GROUP_BYTES = 16 * 2 ** 20;
/** How much a batch may load and produce, besides its largest operation and what its own request accounts for. */
export const MAX_BATCH_BYTES = 32 * 2 ** 20;
