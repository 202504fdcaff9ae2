import { Lock, Upload } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { useForm, useWatch } from 'react-hook-form';
import { Link } from 'wouter';
import type { JsonObject } from '../../../../../src/model/json.ts';
import { call, type BodyOf, type ResponseOf } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { Badge, Empty, Note } from '../../../ui/feedback.tsx';
import { Checkbox, Form, Input, Select } from '../../../ui/form.tsx';
import { counted } from '../../../ui/format.tsx';
import { Card } from '../../../ui/page.tsx';
import { useDesigner } from '../context.ts';
import { outlineOf } from '../draft/outline.ts';
import { VersionOptions } from './changes.tsx';

const ROUTE = 'POST /workflows/:name/migrations';
const BATCH_SIZE = 500;

type Plan = BodyOf<typeof ROUTE>;
export type MigrationResult = ResponseOf<typeof ROUTE>['items'][number];

/** Runs a plan or its dry run, and yields the results a page at a time. */
async function* migrationPages(name: string, plan: Plan, signal?: AbortSignal): AsyncGenerator<MigrationResult[]> {
  let cursor: string | undefined;
  do {
    const { items, next } = await call(ROUTE, { params: { name }, body: { ...plan, cursor }, signal });
    yield items;
    cursor = next ?? undefined;
  } while (cursor);
}

/** Migrates only the items that the dry run showed, and none that have arrived since. */
async function* applyMigration(
  name: string,
  plan: Plan,
  ids: string[],
  signal?: AbortSignal,
): AsyncGenerator<MigrationResult[]> {
  for (let first = 0; first < ids.length; first += BATCH_SIZE) {
    yield* migrationPages(name, { ...plan, items: ids.slice(first, first + BATCH_SIZE), apply: true }, signal);
  }
}

/** Groups items with the same result. Those that cannot be migrated come first. */
function groupByResult(results: MigrationResult[]): MigrationResult[][] {
  const groups = new Map<string, MigrationResult[]>();
  for (const result of results) {
    const key = JSON.stringify([result.version, result.from, result.to, result.obstacle]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(result);
  }
  return [...groups.values()].sort(([a], [b]) => Number(b?.obstacle !== null) - Number(a?.obstacle !== null));
}

const MAX_GROUPS = 50;
const MAX_LINKS = 5;

function MigrationResults({ results }: { results: MigrationResult[] }) {
  const groups = groupByResult(results);
  return (
    <ul className="findings">
      {groups.slice(0, MAX_GROUPS).map((group) => {
        const { id, version, from, to, obstacle, notes } = group[0]!;
        return (
          <li key={id}>
            <p className="row">
              <b>{counted(group.length, 'item')}</b> on version {version}, in <Badge>{from}</Badge>
              {obstacle ? (
                <Badge tone="bad">cannot go</Badge>
              ) : (
                <>
                  to <Badge tone="info">{to}</Badge>
                </>
              )}
            </p>
            {obstacle && <p>{obstacle}</p>}
            {notes.length > 0 && (
              <p className="muted small">
                {group.length > 1 && 'For example: '}
                {notes.join(' ')}
              </p>
            )}
            <p className="row small">
              {group.slice(0, MAX_LINKS).map((result, number) => (
                <Link key={result.id} href={`/items/${result.id}`} target="_blank">
                  {group.length > 1 ? `Item ${number + 1}` : 'See the item'}
                </Link>
              ))}
            </p>
          </li>
        );
      })}
      {groups.length > MAX_GROUPS && (
        <li className="muted">and {counted(groups.slice(MAX_GROUPS).flat().length, 'more item')}</li>
      )}
    </ul>
  );
}

type Allowance = NonNullable<Plan['allow']>[number];

const ALLOWANCES: Record<Allowance, string> = {
  finish: 'An open item may land in a final state',
  reopen: 'A closed item may be opened again',
  'close-request': 'A request that no longer fits may be closed',
  'move-request': 'An open request may move to another state, with its answers',
};

interface Values {
  to: string;
  folder: string;
  includeClosed: boolean;
  allow: Partial<Record<Allowance, boolean>>;
  /** The new state of each state that a dry run has found, in that order. */
  states: string[];
  reason: string;
}

interface Run {
  plan: Plan;
  results: MigrationResult[];
  isApplied: boolean;
  isDone: boolean;
}

const planOf = ({ to, folder, includeClosed, allow, states, reason }: Values, found: string[]): Plan => ({
  to: Number(to),
  folder: folder || undefined,
  includeClosed,
  allow: (Object.keys(ALLOWANCES) as Allowance[]).filter((one) => allow[one]),
  states: Object.fromEntries(found.flatMap((state, index) => (states[index] ? [[state, states[index]]] : []))),
  reason: reason.trim() || undefined,
});

function Migration({ version }: { version: number }) {
  const { name, folders } = useDesigner();
  const form = useForm<Values>({
    defaultValues: { to: String(version), folder: '', includeClosed: false, allow: {}, states: [], reason: '' },
  });
  const values = useWatch({ control: form.control }) as Values;
  const target = useRead('GET /workflows/:name', { params: { name }, query: { version: values.to } }).data;
  const { states } = outlineOf((target?.source ?? {}) as JsonObject);
  const [found, setFound] = useState<string[]>([]);
  const [run, setRun] = useState<Run>();
  const control = useRef<AbortController>(null);
  useEffect(() => () => control.current?.abort(), []);

  async function follow(plan: Plan, ids?: string[]): Promise<void> {
    const { signal } = (control.current = new AbortController());
    const results: MigrationResult[] = [];
    const show = (isDone: boolean) => setRun({ plan, results, isApplied: ids !== undefined, isDone });
    for await (const page of ids ? applyMigration(name, plan, ids, signal) : migrationPages(name, plan, signal)) {
      results.push(...page);
      show(false);
    }
    show(true);
    setFound([...new Set([...found, ...results.map(({ from }) => from)])]);
  }

  const plan = planOf(values, found);
  const migratable = (run?.results ?? []).flatMap(({ id, obstacle }) => (obstacle ? [] : id));
  const blocked = (run?.results.length ?? 0) - migratable.length;
  const hasDryRun = run?.isDone && !run.isApplied && JSON.stringify(run.plan) === JSON.stringify(plan);
  return (
    <>
      <Card>
        <p className="muted">
          An item stays on the version that it began with. Migrating puts it on another, and fires no row. A dry run
          comes first, and changes nothing.
        </p>
        <Form form={form} submit="Dry run" onSubmit={() => follow(plan)}>
          <div className="columns">
            <Select name="to" label="To">
              <VersionOptions />
            </Select>
            <Select name="folder" label="Items in">
              <option value="">Every folder</option>
              {folders.map((folder) => (
                <option key={folder}>{folder}</option>
              ))}
            </Select>
          </div>
          {found.length > 0 && (
            <div className="columns">
              {found.map((state, index) => (
                <Select key={state} name={`states.${index}`} label={`Items in ${state} go to`}>
                  <option value="">The same state</option>
                  {states
                    .filter((one) => one !== state)
                    .map((one) => (
                      <option key={one} value={one}>
                        {one}
                      </option>
                    ))}
                </Select>
              ))}
            </div>
          )}
          <Input
            name="reason"
            label="Reason"
            hint="It stays in each item’s audit trail."
            rules={{
              validate: (reason: string) =>
                reason.trim() !== '' || !form.getValues('states').some(Boolean) || 'A change of state needs a reason.',
            }}
          />
          <details open={found.length > 0}>
            <summary>Closed items, and what to allow</summary>
            <div className="stack tight allowances">
              <Checkbox name="includeClosed" label="Take closed items too" />
              {Object.entries(ALLOWANCES).map(([key, label]) => (
                <Checkbox key={key} name={`allow.${key}`} label={label} />
              ))}
            </div>
          </details>
        </Form>
      </Card>
      {run && (
        <Card title={run.isApplied ? 'What was done' : 'What would happen'}>
          <div role="status">
            <Note tone={blocked || !run.isDone ? 'warn' : 'good'}>
              {!run.isDone && 'So far: '}
              {run.results.length === 0
                ? `No item needs to go to version ${run.plan.to}.`
                : `${counted(migratable.length, 'item')} ${run.isApplied ? 'went' : 'can go'} to version ${run.plan.to}.`}
              {blocked > 0 && ` ${counted(blocked, 'item')} cannot.`}
            </Note>
          </div>
          <MigrationResults results={run.results} />
          {migratable.length > 0 && (!run.isApplied || !run.isDone) && (
            <div className="row end">
              {!hasDryRun && run.isDone && <span className="muted">The plan has changed. Do the dry run again.</span>}
              <ConfirmButton
                variant="primary"
                disabled={!hasDryRun}
                action="Migrate"
                title={`Migrate ${counted(migratable.length, 'item')}?`}
                onConfirm={() => follow(run.plan, migratable)}
              >
                From now on version {run.plan.to} decides what happens to them. If this is interrupted, do it again:
                those that have gone are left alone.
              </ConfirmButton>
            </div>
          )}
        </Card>
      )}
    </>
  );
}

export function Migrate() {
  const { latest } = useDesigner();
  const isAdmin = useMe().roles.includes('admin');
  if (!latest)
    return (
      <Empty icon={Upload} title="Nothing to migrate">
        Items can only go to a version that is published.
      </Empty>
    );
  if (!isAdmin)
    return (
      <Empty icon={Lock} title="Migrating is for administrators">
        Ask one to put open items on version {latest.version}.
      </Empty>
    );
  return (
    <div className="release stack">
      <Migration key={latest.version} version={latest.version} />
    </div>
  );
}
