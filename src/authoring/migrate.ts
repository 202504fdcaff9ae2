import { Type, type Static } from 'typebox';
import { StateGraph } from '../engine/check/graph.ts';
import { ALLOWANCES, type MigrateEvent } from '../model/event.ts';
import { Refusal } from '../model/problem.ts';
import { Id, Name, Nullable, Options, suggest } from '../model/schema.ts';
import type { WorkflowRef } from '../model/table.ts';
import type { Actor } from '../model/user.ts';
import type { CommitParts } from '../sinks/commit-group.ts';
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

const mistake = (detail: string) => new Refusal('bad_request', detail);

const statesOf = async ({ registry }: CommitParts, workflow: WorkflowRef) =>
  new StateGraph((await registry.table(workflow)).rows).states;

/** A misspelt old state would match no item, and leave them where they are without a word. */
async function checkOldStates(parts: CommitParts, { name, version: latest }: WorkflowRef, plan: MigrationPlan) {
  const known = new Set<string>();
  const unknown = () => Object.keys(plan.states ?? {}).find((state) => !known.has(state));
  for (let version = plan.from ?? latest; version >= (plan.from ?? 1) && unknown() !== undefined; version--) {
    for (const state of await statesOf(parts, { name, version })) known.add(state);
  }
  const state = unknown();
  if (state !== undefined) throw mistake(`There is no state "${state}" to map from; ${suggest(state, [...known])}`);
}

/** Refuses a plan that is wrong whatever the items, and gives the version that it leads to. */
export async function checkPlan(parts: CommitParts, name: string, plan: MigrationPlan): Promise<WorkflowRef> {
  const { folder, states = {}, apply, reason } = plan;
  const latest = await findWorkflow(parts.db, name);
  if (!latest) throw new Refusal('not_found', `There is no table "${name}".`);
  const missing = [plan.to, plan.from].find((version) => version !== undefined && version > latest.version);
  if (missing) throw new Refusal('not_found', `${name} has no version ${missing}. Its latest is ${latest.version}.`);
  if (folder && !(await parts.registry.folder(folder)))
    throw new Refusal('not_found', `There is no folder "${folder}".`);
  if (apply && plan.to === undefined) throw mistake('Name the version to go to, since the latest may change.');

  const to = { name, version: plan.to ?? latest.version };
  const newStates = await statesOf(parts, to);
  const stray = Object.values(states).find((state) => !newStates.includes(state));
  if (stray) throw mistake(`Version ${to.version} has no state "${stray}"; ${suggest(stray, newStates)}`);
  await checkOldStates(parts, latest, plan);
  if (apply && Object.keys(states).length > 0 && !reason?.trim()) {
    throw mistake('A state map needs a reason, which stays in the audit trail of each item.');
  }
  return to;
}

const LOOKED_AT_ONCE = 500;
/** Each item that has a privileged `at` row needs a process. */
const PRIVILEGED_AT_ONCE = 16;

/** Its mark names a row by index, so on another version it would no longer keep the action from running twice. */
const INTERRUPTED = 'A privileged action is under way or was interrupted. Close its incident first.';

const Text = Type.String();

const ItemFate = Type.Object({
  id: Text,
  version: Type.Integer({ description: 'Of the table that it was on.' }),
  from: Text,
  to: Nullable(Text),
  obstacle: Nullable(Type.String({ description: 'Why it cannot go.' })),
  notes: Type.Array(Text),
  incidents: Type.Array(Text, { description: 'The ids of its open incidents, which the new version may cure.' }),
});
export type ItemFate = Static<typeof ItemFate>;

export const MigrationPage = Type.Object({
  to: Type.Integer(),
  applied: Type.Boolean(),
  items: Type.Array(ItemFate),
  next: Nullable(Type.String({ description: 'The cursor of the next page. A page before the last may be empty.' })),
});
export type MigrationPage = Static<typeof MigrationPage>;

type Parts = CommitParts & { sinks: Sinks };

function fateOf(
  { id, version, state }: ItemToMigrate,
  { entry, problem }: Outcome,
  open: UnresolvedIncident[],
): ItemFate {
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
 * Migrates one page of a table's items, or says what that would do. An item that has gone is not found again, so
 * after any interruption the same plan can be run from the start.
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

  const found = await findItemsToMigrate(
    db,
    { ...plan, table: name, to: to.version },
    { limit: LOOKED_AT_ONCE, cursor },
  );
  const migrants = isPrivileged ? found.rows.slice(0, PRIVILEGED_AT_ONCE) : found.rows;
  const next = migrants.length < found.rows.length ? (migrants.at(-1)?.id ?? null) : found.next;
  const ids = migrants.map(({ id }) => id);
  const incidents = await unresolvedIncidents(db, ids);

  const eventFor = (itemId: string): MigrateEvent => ({ type: 'migrate', itemId, actor, to, states, allow, reason });
  const events = ids.map((id) => ({ event: { ...eventFor(id), withoutScripts: isPrivileged } }));
  // Also before applying, so that an item which cannot go gets no entry each time the plan is repeated.
  const rehearsed = await sinks.dryRuns.run(actor.email, { events });

  const items = await Promise.all(
    migrants.map(async (migrant, index) => {
      const open = incidents.filter(({ itemId }) => itemId === migrant.id);
      const foreseen = fateOf(migrant, rehearsed[index]?.outcome as Outcome, open);
      if (!apply || foreseen.obstacle) return foreseen;
      const [outcome] = await sinks.submit({ events: [{ event: eventFor(migrant.id) }] });
      return fateOf(migrant, outcome as Outcome, open);
    }),
  );
  return { to: to.version, applied: apply, items, next };
}
