import { withFollowers } from '../engine/job.ts';
import { sizeOf } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { findResponse, forgetResponses, type StoredResponse } from '../store/idempotency.ts';
import type { Db } from '../store/sql.ts';
import { AlreadyDone } from '../store/commit.ts';
import type { Sinks } from './sinks.ts';
import type { Outcome, Submission } from './submission.ts';

const KEPT_MS = 24 * 3600_000;
/** A small request can have a large answer, so one above this size is kept abridged. */
const MAX_KEPT_BYTES = 4 * 2 ** 20;

interface Parts {
  db: Db;
  clock: Clock;
  sinks: Sinks;
}

export interface IdempotencyKey {
  email: string;
  key: string;
  /** A hash of the method, path and body. */
  fingerprint: string;
}

/** An abridged response says what became of each event, and leaves out what the items say. */
export type Respond = (outcomes: Outcome[], isAbridged?: boolean) => Promise<StoredResponse>;

/**
 * Submits unless this key was used before, and gives the first response either way. On one node, requests with the same
 * key run one at a time. Between nodes, the response commits with the write under a unique key, so one request wins and
 * the others find its response.
 */
export function submitOnce(parts: Parts, key: IdempotencyKey, submission: Submission, respond: Respond) {
  const name = `${key.email} ${key.key}`;
  return parts.sinks.mutex.run(name, () => submitUnlessKept(parts, key, { ...submission, key: name }, respond));
}

async function submitUnlessKept(
  { db, clock, sinks }: Parts,
  key: IdempotencyKey,
  submission: Submission,
  respond: Respond,
): Promise<StoredResponse> {
  for (;;) {
    const kept = await findResponse(db, key.email, key.key);
    if (kept?.fingerprint === key.fingerprint) return kept.response;
    if (kept) throw new Refusal('key_reused', 'This Idempotency-Key was used for a different request.');
    let response: StoredResponse | undefined;
    try {
      await sinks.submit({
        ...submission,
        async alongside(writes, outcomes) {
          await submission.alongside?.(writes, outcomes);
          response = await respond(outcomes);
          const isTooLarge = sizeOf(response, MAX_KEPT_BYTES) > MAX_KEPT_BYTES;
          const toKeep = isTooLarge ? await respond(outcomes, true) : response;
          const at = new Date(clock()).toISOString();
          writes.add('idempotentResponses', { ...key, itemIds: itemIdsOf(outcomes), response: toKeep, at });
        },
      });
    } catch (error) {
      if (error instanceof AlreadyDone) continue;
      throw error;
    }
    if (response) return response;
  }
}

/** A refusal may quote an item without naming it, so erasure is told which items an answer is about. */
const itemIdsOf = (outcomes: Outcome[]): string[] => [
  ...new Set(outcomes.flatMap(withFollowers).flatMap(({ item }) => item?.id ?? [])),
];

export const forgetOldKeys = ({ db, clock }: Parts): Promise<boolean> =>
  forgetResponses(db, new Date(clock() - KEPT_MS));
