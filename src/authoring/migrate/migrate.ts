import { Type, type Static } from 'typebox';
import type { MigrateEvent } from '../../model/event.ts';
import { Nullable } from '../../model/schema.ts';
import type { Actor } from '../../model/user.ts';
import type { CommitParts } from '../../sinks/commit-group.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import type { Outcome } from '../../sinks/submission.ts';
import { findMigrants, unsettledIncidents, type Migrant, type Unsettled } from '../../store/items/migrating.ts';
import { checkPlan, type MigrationPlan } from './plan.ts';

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

function fateOf({ id, version, state }: Migrant, { entry, problem }: Outcome, open: Unsettled[]): ItemFate {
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

  const found = await findMigrants(db, { ...plan, table: name, to: to.version }, { limit: LOOKED_AT_ONCE, cursor });
  const migrants = isPrivileged ? found.rows.slice(0, PRIVILEGED_AT_ONCE) : found.rows;
  const next = migrants.length < found.rows.length ? (migrants.at(-1)?.id ?? null) : found.next;
  const ids = migrants.map(({ id }) => id);
  const incidents = await unsettledIncidents(db, ids);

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
