import { Type, type Static } from 'typebox';
import { Trace, traceOf } from '../authoring/trace.ts';
import { finalItemOf } from '../engine/job.ts';
import { isAdmin, mayRead } from '../engine/rights.ts';
import type { Item } from '../model/item.ts';
import { Refusal, STATUS_OF, type Problem } from '../model/problem.ts';
import { Options } from '../model/schema.ts';
import type { Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { CommitParts } from '../sinks/parts.ts';
import type { DryRunResult } from '../sinks/dry-runs.ts';
import { submitOnce, type IdempotencyKey, type Respond } from '../sinks/idempotency.ts';
import type { Caller, Target } from '../sinks/item-operations.ts';
import type { Sinks } from '../sinks/sinks.ts';
import type { Outcome, Submission, Submitted } from '../sinks/submission.ts';
import type { StoredResponse } from '../store/idempotency.ts';
import type { Db } from '../store/sql.ts';
import { TABLE_READERS } from './authentication.ts';
import { problemReply } from './errors.ts';
import { idParam } from './params.ts';
import type { RouteCall } from './route.ts';
import { etagOf, ItemView, itemViewAfterWrite, successStatusOf, type ItemViewParts } from './views/items.ts';

export interface SubmitParts extends ItemViewParts {
  db: Db;
  sinks: Sinks;
}

const { Optional } = Type;

export const DryRunQuery = Options({
  dryRun: Type.Enum(['true', 'false'], { description: 'Commit nothing, and answer 200 with what would happen.' }),
});

const DryResult = Type.Object({
  status: Type.Integer({ description: 'The one that the real write would get.' }),
  item: Optional(ItemView),
  problem: Optional(Type.Unsafe<Problem>({ type: 'object' })),
  trace: Optional(Trace),
});
type DryResult = Static<typeof DryResult>;

export const DryRunView = Type.Object({
  dryRun: Type.Literal(true),
  ...DryResult.properties,
  results: Optional(Type.Array(DryResult, { description: 'Of a batch.' })),
});
export type DryRunView = Static<typeof DryRunView>;

/** What the routes that change one item have in common. */
export const writesItem = { raisesEvents: true, query: DryRunQuery, response: ItemView };

export const isDryRun = ({ query }: RouteCall): boolean =>
  (query as Static<typeof DryRunQuery> | undefined)?.dryRun === 'true';

/** A dry run gets the sandbox of dry runs, so that checking a table which comes with it does not delay real events. */
export const callerOf = (parts: SubmitParts & CommitParts, call: RouteCall): Caller =>
  isDryRun(call) ? { actor: call.actor, parts: parts.sinks.dryRuns.parts } : { actor: call.actor, parts };

export const readsTables = ({ roles }: Actor): boolean => roles.some((role) => TABLE_READERS.includes(role));

/**
 * Gives the trace if the caller could read its entry. That depends on `last`, the item as the whole write would leave
 * it.
 */
async function traceFor(
  parts: SubmitParts,
  { actor }: RouteCall,
  { outcome, before }: DryRunResult,
  last: Item | undefined,
) {
  if (!outcome.entry) return undefined;
  const folder = last && (await parts.registry.folder(last.folder));
  // People can read the entries of their own refused submissions.
  const readsEntry = last ? folder && mayRead(actor, last, folder) : outcome.entry.itemId === null;
  if (!readsEntry) return undefined;
  const { workflow } = outcome.entry.details;
  const access = { table: readsTables(actor), thread: !last?.deleted, outbox: isAdmin(actor) };
  return traceOf(outcome, before, workflow && (await parts.registry.table(workflow)), access);
}

/** A result for each event or, where an atomic submission would fail, for the one that would fail alone. */
export async function dryRunResults(parts: SubmitParts, call: RouteCall, submission: Submission): Promise<DryResult[]> {
  const { actor } = call;
  const dryRun = await parts.sinks.dryRuns.run(actor.email, submission);
  const lastOf = new Map(dryRun.map(({ outcome: { item } }) => [item?.id, item ?? undefined]));
  const results: DryResult[] = [];
  for (const [index, one] of dryRun.entries()) {
    const { problem, item } = one.outcome;
    const status = problem ? STATUS_OF[problem.code] : successStatusOf(submission.events[index] as Submitted);
    const left = finalItemOf(one.outcome);
    const shown = left && !problem && status !== 204 ? await itemViewAfterWrite(parts, actor, left) : undefined;
    results.push({ status, item: shown, problem, trace: await traceFor(parts, call, one, lastOf.get(item?.id)) });
  }
  return results;
}

const MAX_KEY_LENGTH = 255;
const MAX_ABRIDGED_DETAIL = 1000;

/** The short form of an item, for an answer that would otherwise be too large. */
export const abridgedItem = ({ id, folder, state, open, version }: Item) =>
  ({ id, folder, state, open, version, abridged: true }) as const;

export const abridgedProblem = ({ code, detail, operation }: Problem): Problem & { abridged: true } => ({
  code,
  detail: detail.slice(0, MAX_ABRIDGED_DETAIL).toWellFormed(),
  operation,
  abridged: true,
});

/** The versions that If-Match allows (RFC 9110 §13.1.1), or undefined if any will do. */
export function versionsAllowed(headers: RouteCall['headers']): number[] | undefined {
  const match = headers['if-match']?.trim();
  if (match === undefined || match === '*') return undefined;
  // A proxy that compresses may have weakened the tag.
  return match.split(',').map((tag) => Number(/^\s*(?:W\/)?"?(\d+)"?\s*$/.exec(tag)?.[1] ?? -1));
}

/** The item in the path, and the versions of it that the caller allows. */
export function targetOf({ params, headers }: RouteCall<'id'>): Target {
  const ifVersion = versionsAllowed(headers);
  return { itemId: idParam(params.id, 'item'), ...(ifVersion && { ifVersion }) };
}

export function idempotencyKeyOf({ actor, method, path, headers, body }: RouteCall): IdempotencyKey | undefined {
  const key = headers['idempotency-key'];
  if (typeof key !== 'string') return undefined;
  if (key === '' || key.length > MAX_KEY_LENGTH) {
    throw new Refusal('bad_request', `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters.`);
  }
  return { email: actor.email, key, fingerprint: sha256(JSON.stringify([method, path, body])) };
}

/** Submits events and responds, honouring Idempotency-Key. */
export async function submit(
  parts: SubmitParts,
  call: RouteCall,
  submission: Submission,
  respond: Respond,
): Promise<StoredResponse> {
  submission.extraBytes = Number(call.headers['content-length'] ?? 0);
  const key = idempotencyKeyOf(call);
  return key ? submitOnce(parts, key, submission, respond) : respond(await parts.sinks.submit(submission));
}

/** Submits one event, and responds with the item as the event left it, wherever that is. */
export async function submitOne(parts: SubmitParts, call: RouteCall, submitted: Submitted): Promise<StoredResponse> {
  if (isDryRun(call)) {
    const [result] = await dryRunResults(parts, call, { events: [submitted] });
    return { status: 200, body: { dryRun: true, ...result } };
  }
  return submit(parts, call, { events: [submitted] }, async (outcomes, isAbridged) => {
    const [outcome] = outcomes as [Outcome];
    if (outcome.problem) return problemReply(isAbridged ? abridgedProblem(outcome.problem) : outcome.problem);
    const item = finalItemOf(outcome);
    const status = successStatusOf(submitted);
    if (status === 204 || !item) return { status };
    const headers =
      status === 201 || item !== outcome.item
        ? { location: `${parts.basePath}/api/items/${item.id}`, ...etagOf(item) }
        : etagOf(item);
    return {
      status,
      headers,
      body: isAbridged ? abridgedItem(item) : await itemViewAfterWrite(parts, call.actor, item),
    };
  });
}
