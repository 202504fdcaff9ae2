import type { AnswerEvent, OutcomeEvent, TimerEvent } from './event.ts';

/** What retrying an incident does. */
export type Remedy =
  | { event: TimerEvent | AnswerEvent | OutcomeEvent }
  | { inboxId: string }
  | { outboxId: string }
  | { transport: true }
  | { unblocks: true }
  | { source: string }
  /** The work is tried again by itself, and its owner closes the incident, by its cause, when it succeeds. */
  | { retriesItself: true };

export const INCIDENT_KINDS = [
  'timer',
  'answer',
  'outcome',
  'mail',
  'delivery',
  'transport',
  'script',
  'source',
  'import',
  'webhook',
  'address',
] as const;

/** An incident before it is stored: work that has stalled, and needs an administrator. */
export interface NewIncident {
  kind: (typeof INCIDENT_KINDS)[number];
  /** Identifies the problem. While an incident with this cause is open, a repeat only raises its count. */
  cause: string;
  itemId: string | null;
  folder: string | null;
  detail: string;
  remedy: Remedy;
}

export const INCIDENT_STATUSES = ['open', 'retried', 'dismissed'] as const;

export interface Incident extends NewIncident {
  id: string;
  status: (typeof INCIDENT_STATUSES)[number];
  count: number;
  at: string;
}
