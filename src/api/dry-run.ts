import { Type, type Static } from 'typebox';
import { Trace, traceOf } from '../authoring/trace.ts';
import { whereLeft } from '../engine/job.ts';
import { isAdmin, mayRead } from '../engine/rights.ts';
import type { Item } from '../model/item.ts';
import { STATUS_OF, type Problem } from '../model/problem.ts';
import { Options } from '../model/schema.ts';
import type { Actor } from '../model/user.ts';
import type { Rehearsed } from '../sinks/dry-runs.ts';
import type { Caller } from '../sinks/item-operations.ts';
import type { Submission, Submitted } from '../sinks/submission.ts';
import type { Call } from './route.ts';
import { TABLE_READERS } from './routes/scripts.ts';
import { writtenView, ItemView, successOf } from './views.ts';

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

export const isDryRun = ({ query }: Call): boolean =>
  (query as Static<typeof DryRunQuery> | undefined)?.dryRun === 'true';

/** A table that comes with a dry run is checked aside too. */
export const callerOf = (call: Call): Caller =>
  isDryRun(call) ? { actor: call.actor, parts: call.parts.sinks.dryRuns.parts } : call;

export const readsTables = ({ roles }: Actor): boolean => roles.some((role) => TABLE_READERS.includes(role));

/** `last` is the item as the whole write would leave it, which is what the caller's right to read would rest on. */
async function traceFor({ parts: { registry }, actor }: Call, { outcome, before }: Rehearsed, last: Item | undefined) {
  if (!outcome.entry) return undefined;
  const folder = last && (await registry.folder(last.folder));
  // People can read the entries of their own refused submissions.
  const readsEntry = last ? folder && mayRead(actor, last, folder) : outcome.entry.itemId === null;
  if (!readsEntry) return undefined;
  const { workflow } = outcome.entry.details;
  const sight = { table: readsTables(actor), thread: !last?.deleted, outbox: isAdmin(actor) };
  return traceOf(outcome, before, workflow && (await registry.table(workflow)), sight);
}

/** A result for each event or, where an atomic submission would fail, for the one that would fail alone. */
export async function dryRunResults(call: Call, submission: Submission): Promise<DryResult[]> {
  const { parts, actor } = call;
  const rehearsed = await parts.sinks.dryRuns.run(actor.email, submission);
  const lastOf = new Map(rehearsed.map(({ outcome: { item } }) => [item?.id, item ?? undefined]));
  const results: DryResult[] = [];
  for (const [index, one] of rehearsed.entries()) {
    const { problem, item } = one.outcome;
    const status = problem ? STATUS_OF[problem.code] : successOf(submission.events[index] as Submitted);
    const left = whereLeft(one.outcome);
    const shown = left && !problem && status !== 204 ? await writtenView(parts, actor, left) : undefined;
    results.push({ status, item: shown, problem, trace: await traceFor(call, one, lastOf.get(item?.id)) });
  }
  return results;
}

export async function dryRunOne(call: Call, submitted: Submitted): Promise<{ status: number; body: object }> {
  const [result] = await dryRunResults(call, { events: [submitted] });
  return { status: 200, body: { dryRun: true, ...result } };
}
