import { Type, type Static } from 'typebox';
import { StateGraph } from '../engine/check/graph.ts';
import { ALLOWANCES, type MigrateEvent } from '../model/event.ts';
import { Refusal } from '../model/problem.ts';
import { Id, Name, Nullable, Options, suggest } from '../model/schema.ts';
import type { WorkflowRef } from '../model/table.ts';
import type { Actor } from '../model/user.ts';
import type { CommitParts } from '../sinks/parts.ts';
import type { Sinks } from '../sinks/sinks.ts';
import type { Outcome } from '../sinks/submission.ts';
import {
  findItemsToMigrate,
  unresolvedIncidents,
  type ItemToMigrate,
  type UnresolvedIncident,
} from '../store/items/items.ts';
import { findWorkflow } from '../store/site.ts';

const Version = (description: string) => Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1, description });
const State = Type.String({ minLength: 1, maxLength: 200 });

export const MigrationPlan = Options({
  to: Version('The version to go to. A dry run takes the latest by default.'),
  from: Version('Only items on this version.'),
  folder: Name,
  items: Type.Array(Id, { maxItems: 1000, description: 'Only these items.' }),
  includeClosed: Type.Boolean({ description: 'Items in a final state too.' }),
  states: Type.Record(Type.String(), State, { maxProperties: 1000, description: 'From old states to new ones.' }),
  allow: Type.Array(Type.Enum(ALLOWANCES), { maxItems: ALLOWANCES.length }),
  reason: Type.String({ maxLength: 1000, description: 'For the audit trail. Needed to apply a state map.' }),
  apply: Type.Boolean({ description: 'Without it, this is a dry run.' }),
  cursor: Id,
});
export type MigrationPlan = Static<typeof MigrationPlan>;

const badRequest = (detail: string) => new Refusal('bad_request', detail);

const statesOf = async ({ registry }: CommitParts, workflow: WorkflowRef) =>
  new StateGraph((await registry.table(workflow)).rows).states;

/** A misspelt old state would match no item, and the items would silently stay where they are. */
async function checkOldStates(parts: CommitParts, { name, version: latest }: WorkflowRef, plan: MigrationPlan) {
  const known = new Set<string>();
  const unknown = () => Object.keys(plan.states ?? {}).find((state) => !known.has(state));
  for (let version = plan.from ?? latest; version >= (plan.from ?? 1) && unknown() !== undefined; version--) {
    for (const state of await statesOf(parts, { name, version })) known.add(state);
  }
  const state = unknown();
  if (state !== undefined) throw badRequest(`There is no state "${state}" to map from; ${suggest(state, [...known])}`);
}

/** Refuses a plan that could not work for any item, and returns the version that it migrates to. */
async function checkPlan(parts: CommitParts, name: string, plan: MigrationPlan): Promise<WorkflowRef> {
  const { folder, states = {}, apply, reason } = plan;
  const latest = await findWorkflow(parts.db, name);
  if (!latest) throw new Refusal('not_found', `There is no table "${name}".`);
  const missing = [plan.to, plan.from].find((version) => version !== undefined && version > latest.version);
  if (missing) throw new Refusal('not_found', `${name} has no version ${missing}. Its latest is ${latest.version}.`);
  if (folder && !(await parts.registry.folder(folder)))
    throw new Refusal('not_found', `There is no folder "${folder}".`);
  if (apply && plan.to === undefined) throw badRequest('Name the version to go to, since the latest may change.');

  const to = { name, version: plan.to ?? latest.version };
  const newStates = await statesOf(parts, to);
  const unknown = Object.values(states).find((state) => !newStates.includes(state));
  if (unknown) throw badRequest(`Version ${to.version} has no state "${unknown}"; ${suggest(unknown, newStates)}`);
  await checkOldStates(parts, latest, plan);
  if (apply && Object.keys(states).length > 0 && !reason?.trim()) {
    throw badRequest('A state map needs a reason, which stays in the audit trail of each item.');
  }
  return to;
}

const PAGE_SIZE = 500;
/** Pages are smaller for a privileged table, where each item with an `at` row needs a process. */
const PRIVILEGED_PAGE_SIZE = 16;

/**
 * The marker that keeps a privileged action from running twice names its row by index, which another version changes.
 */
const INTERRUPTED = 'A privileged action is under way or was interrupted. Close its incident first.';

const Text = Type.String();

const MigrationResult = Type.Object({
  id: Text,
  version: Type.Integer({ description: 'Of the table that it was on.' }),
  from: Text,
  to: Nullable(Text),
  obstacle: Nullable(Type.String({ description: 'Why it cannot go.' })),
  notes: Type.Array(Text),
  incidents: Type.Array(Text, { description: 'The ids of its open incidents, which the new version may cure.' }),
});
export type MigrationResult = Static<typeof MigrationResult>;

export const MigrationPage = Type.Object({
  to: Type.Integer(),
  applied: Type.Boolean(),
  items: Type.Array(MigrationResult),
  next: Nullable(Type.String({ description: 'The cursor of the next page. A page before the last may be empty.' })),
});
export type MigrationPage = Static<typeof MigrationPage>;

type Parts = CommitParts & { sinks: Sinks };

function resultOf(
  { id, version, state }: ItemToMigrate,
  { entry, problem }: Outcome,
  open: UnresolvedIncident[],
): MigrationResult {
  const isInterrupted = open.some(({ kind }) => kind === 'script');
  const obstacle = isInterrupted ? INTERRUPTED : (problem?.detail ?? entry?.details.reason ?? null);
  return {
    id,
    version,
    from: entry?.from ?? state,
    to: obstacle ? null : (entry?.to ?? null),
    obstacle,
    notes: obstacle ? [] : (entry?.details.notes ?? []).map(({ text }) => text),
    incidents: open.map((incident) => incident.id),
  };
}

/**
 * Migrates one page of a table's items, or reports what that would do. Items that have been migrated are not found
 * again, so an interrupted plan can be run again from the start.
 */
export async function migratePage(
  parts: Parts,
  actor: Actor,
  name: string,
  plan: MigrationPlan,
): Promise<MigrationPage> {
  const { db, registry, sinks } = parts;
  const { states = {}, allow = [], reason, apply = false, cursor } = plan;
  const to = await checkPlan(parts, name, plan);
  const isPrivileged = (await registry.table(to)).privileged !== undefined;

  const found = await findItemsToMigrate(db, { ...plan, table: name, to: to.version }, { limit: PAGE_SIZE, cursor });
  const migrants = isPrivileged ? found.rows.slice(0, PRIVILEGED_PAGE_SIZE) : found.rows;
  const next = migrants.length < found.rows.length ? (migrants.at(-1)?.id ?? null) : found.next;
  const ids = migrants.map(({ id }) => id);
  const incidents = await unresolvedIncidents(db, ids);

  const eventFor = (itemId: string): MigrateEvent => ({ type: 'migrate', itemId, actor, to, states, allow, reason });
  const events = ids.map((id) => ({ event: { ...eventFor(id), withoutScripts: isPrivileged } }));
  // A dry run comes first even when applying, so that a blocked item gets no audit entry each time the plan is
  // repeated.
  const dryRun = await sinks.dryRuns.run(actor.email, { events });

  const items = await Promise.all(
    migrants.map(async (migrant, index) => {
      const open = incidents.filter(({ itemId }) => itemId === migrant.id);
      const predicted = resultOf(migrant, dryRun[index]?.outcome as Outcome, open);
      if (!apply || predicted.obstacle) return predicted;
      const [outcome] = await sinks.submit({ events: [{ event: eventFor(migrant.id) }] });
      return resultOf(migrant, outcome as Outcome, open);
    }),
  );
  return { to: to.version, applied: apply, items, next };
}
