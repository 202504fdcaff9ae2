import { Type, type Static } from 'typebox';
import { StateGraph } from '../../engine/table/graph.ts';
import { ALLOWANCES } from '../../model/event.ts';
import { Refusal } from '../../model/problem.ts';
import { Id, Name, Options, suggest } from '../../model/schema.ts';
import type { WorkflowRef } from '../../model/table.ts';
import type { CommitParts } from '../../sinks/commit-group.ts';
import { findWorkflow } from '../../store/site/workflows.ts';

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
