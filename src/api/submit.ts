import { Refusal } from '../model/problem.ts';
import { sha256 } from '../runtime/hash.ts';
import { submitOnce } from '../sinks/idempotency.ts';
import type { Outcome, Submission, Submitted } from '../sinks/submission.ts';
import type { KeptResponse } from '../store/idempotency.ts';
import { dryRunOne, isDryRun } from './dry-run.ts';
import { problemReply } from './errors.ts';
import type { Target } from '../sinks/operations.ts';
import { idParam } from './params.ts';
import type { Call } from './route.ts';
import { etagOf, writtenView, successOf } from './views.ts';

const MAX_KEY_LENGTH = 255;

/** The item in the path, and the versions of it that If-Match allows (RFC 9110 §13.1.1). */
export function targetOf({ params, headers }: Call<'id'>): Target {
  const itemId = idParam(params.id, 'item');
  const match = headers['if-match']?.trim();
  if (match === undefined || match === '*') return { itemId };
  // A proxy that compresses may have weakened the tag.
  const versions = match.split(',').map((tag) => Number(/^\s*(?:W\/)?"?(\d+)"?\s*$/.exec(tag)?.[1] ?? -1));
  return { itemId, ifVersion: versions };
}

/** Submits events and responds, honouring Idempotency-Key. */
export async function submit(
  { parts, actor, method, path, headers, body }: Call,
  submission: Submission,
  respond: (outcomes: Outcome[]) => Promise<KeptResponse>,
): Promise<KeptResponse> {
  submission.extraBytes = Number(headers['content-length'] ?? 0);
  const key = headers['idempotency-key'];
  if (typeof key !== 'string') return respond(await parts.sinks.submit(submission));
  if (key === '' || key.length > MAX_KEY_LENGTH) {
    throw new Refusal('bad_request', `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters.`);
  }
  const fingerprint = sha256(JSON.stringify([method, path, body]));
  return submitOnce(parts, { email: actor.email, key, fingerprint }, submission, respond);
}

/** Submits one event, and responds with the item as the event left it. */
export function submitOne(call: Call, submitted: Submitted): Promise<KeptResponse> {
  if (isDryRun(call)) return dryRunOne(call, submitted);
  return submit(call, { events: [submitted] }, async (outcomes) => {
    const [{ problem, item }] = outcomes as [Outcome];
    if (problem) return problemReply(problem);
    const status = successOf(submitted);
    if (status === 204 || !item) return { status };
    const headers =
      status === 201 ? { location: `${call.parts.basePath}/api/items/${item.id}`, ...etagOf(item) } : etagOf(item);
    return { status, headers, body: await writtenView(call.parts, call.actor, item) };
  });
}
