import type { AnswerEvent, FamilyEvent, OutcomeEvent, ResultEvent, TimerEvent } from './event.ts';

/** What retrying an incident does. */
export type Remedy =
  | { event: TimerEvent | AnswerEvent | OutcomeEvent | FamilyEvent | ResultEvent }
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
  'family',
  'call',
  'schedule',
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

/** The cause of a delivery incident. `what` is the id of a mail or a call, or the lane of a webhook's calls. */
export const deliveryCause = (what: string): string => `delivery ${what}`;
