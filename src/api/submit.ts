import { whereLeft } from '../engine/job.ts';
import type { Item } from '../model/item.ts';
import { Refusal, type Problem } from '../model/problem.ts';
import { sha256 } from '../runtime/crypto.ts';
import { submitOnce, type IdempotencyKey, type Respond } from '../sinks/idempotency.ts';
import type { Outcome, Submission, Submitted } from '../sinks/submission.ts';
import type { KeptResponse } from '../store/idempotency.ts';
import { dryRunOne, isDryRun } from './dry-run.ts';
import { problemReply } from './errors.ts';
import type { Target } from '../sinks/item-operations.ts';
import { idParam } from './params.ts';
import type { Call } from './route.ts';
import { etagOf, writtenView, successOf } from './views.ts';

const MAX_KEY_LENGTH = 255;
const MAX_ABRIDGED_DETAIL = 1000;

/** What an answer that has no room for an item still says of it. */
export const abridgedItem = ({ id, folder, state, open, version }: Item) =>
  ({ id, folder, state, open, version, abridged: true }) as const;

export const abridgedProblem = ({ code, detail, operation }: Problem): Problem & { abridged: true } => ({
  code,
  detail: detail.slice(0, MAX_ABRIDGED_DETAIL).toWellFormed(),
  operation,
  abridged: true,
});

/** The versions that If-Match allows (RFC 9110 §13.1.1). Undefined: any. */
export function versionsAllowed(headers: Call['headers']): number[] | undefined {
  const match = headers['if-match']?.trim();
  if (match === undefined || match === '*') return undefined;
  // A proxy that compresses may have weakened the tag.
  return match.split(',').map((tag) => Number(/^\s*(?:W\/)?"?(\d+)"?\s*$/.exec(tag)?.[1] ?? -1));
}

/** The item in the path, and the versions of it that the caller allows. */
export function targetOf({ params, headers }: Call<'id'>): Target {
  const ifVersion = versionsAllowed(headers);
  return { itemId: idParam(params.id, 'item'), ...(ifVersion && { ifVersion }) };
}

export function idempotencyKeyOf({ actor, method, path, headers, body }: Call): IdempotencyKey | undefined {
  const key = headers['idempotency-key'];
  if (typeof key !== 'string') return undefined;
  if (key === '' || key.length > MAX_KEY_LENGTH) {
    throw new Refusal('bad_request', `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters.`);
  }
  return { email: actor.email, key, fingerprint: sha256(JSON.stringify([method, path, body])) };
}

/** Submits events and responds, honouring Idempotency-Key. */
export async function submit(call: Call, submission: Submission, respond: Respond): Promise<KeptResponse> {
  submission.extraBytes = Number(call.headers['content-length'] ?? 0);
  const key = idempotencyKeyOf(call);
  return key ? submitOnce(call.parts, key, submission, respond) : respond(await call.parts.sinks.submit(submission));
}

/** Submits one event, and responds with the item as the event left it, wherever that is. */
export function submitOne(call: Call, submitted: Submitted): Promise<KeptResponse> {
  if (isDryRun(call)) return dryRunOne(call, submitted);
  return submit(call, { events: [submitted] }, async (outcomes, isAbridged) => {
    const [outcome] = outcomes as [Outcome];
    if (outcome.problem) return problemReply(isAbridged ? abridgedProblem(outcome.problem) : outcome.problem);
    const item = whereLeft(outcome);
    const status = successOf(submitted);
    if (status === 204 || !item) return { status };
    const headers =
      status === 201 || item !== outcome.item
        ? { location: `${call.parts.basePath}/api/items/${item.id}`, ...etagOf(item) }
        : etagOf(item);
    return { status, headers, body: isAbridged ? abridgedItem(item) : await writtenView(call.parts, call.actor, item) };
  });
}
