import type { Table } from '../../engine/table/compile.ts';
import { nextDueAt } from '../../model/item.ts';
import { isAdhoc, type WorkflowRef } from '../../model/table.ts';
import type { ItemHistory } from '../../store/items/histories.ts';
import { readHistory, type RecordedHistory } from './history-steps.ts';
import { compare, endsAs, noDelays, ItemReplay, type TimerDelays, type ReplayContext } from './replay.ts';
import { omitted, type ItemResult } from './report.ts';
import { finalStateOf } from './timeline.ts';

/** Data that the worker fetches from the main thread only when it is needed. */
interface StoredData {
  text(hash: string, isSealed?: boolean): string;
  table(workflow: WorkflowRef): Table;
}

const PRIVILEGED = 'Its own table is privileged, so the replay could not be checked against it.';
const MIGRATED = 'It was migrated, and the replay leaves that out, so the draft may not be the cause.';
const NOT_REPRODUCED = 'Its own table does not reproduce its history either, so the draft may not be the cause.';

/** Replays a history under its own table, firing each timer when it really fired, and returns those times. */
async function measureTimerDelays(
  replay: ItemReplay,
  { steps, firedTimers }: RecordedHistory,
  now: number,
): Promise<TimerDelays> {
  const { fired, overtaken } = noDelays();
  let next = 0;
  for (let index = 0; index <= steps.length; index++) {
    for (let timer; (timer = firedTimers[next])?.after === index; next++) {
      const due = nextDueAt(replay.item) ?? Infinity;
      if (!timer || due > timer.at) continue;
      fired.getOrInsert(due, []).push(timer);
      await replay.fireTimer(timer);
    }
    const step = steps[index];
    for (const { dueAt } of replay.item?.timers ?? []) {
      if (dueAt !== null && dueAt <= (step?.at ?? now)) overtaken.set(dueAt, index);
    }
    if (step) await replay.applyStep(step, index);
    if (!replay.item) break;
  }
  return { fired, overtaken };
}

/**
 * Before a difference is blamed on the draft, the item's own table is replayed too. That shows how late its timers
 * fired, so that a timer of the draft that is due at the same moment can be made just as late.
 */
export async function backtestHistory(
  history: ItemHistory,
  draft: Table,
  site: ReplayContext,
  stored: StoredData,
): Promise<ItemResult> {
  const { item, links, text } = history;
  const named = { item: item.id, subject: item.subject };
  const skipped = (why: string) => omitted({ type: 'skipped', ...named, why });
  if (links.some(({ details }) => details === null)) return skipped('It has been erased.');
  if (isAdhoc(item.workflow)) return skipped('It brought its own table.');

  // The item may have changed since the backtest began.
  const context = {
    ...site,
    children: item.children,
    now: Math.max(site.now, Date.parse(links.at(-1)?.at ?? item.updatedAt)),
  };
  const recorded = readHistory(history, (hash, isSealed) =>
    hash === null ? '' : ((hash === item.textHash ? text : null) ?? stored.text(hash, isSealed)),
  );
  const { steps, timeline, workflow, notReplayed } = recorded;
  const before = { ending: finalStateOf(item), timeline };
  let drafted = await new ItemReplay(context, draft).play(steps);
  if (!compare(named, before, drafted)) return { events: drafted.events, notReplayed };

  const ownTable = workflow ? stored.table(workflow) : null;
  let doubt: string | undefined = PRIVILEGED;
  if (!ownTable?.privileged) {
    const control = new ItemReplay(context, ownTable);
    const delays = await measureTimerDelays(control, recorded, context.now);
    doubt = endsAs(control, before.ending) ? undefined : NOT_REPRODUCED;
    if (delays.fired.size + delays.overtaken.size > 0)
      drafted = await new ItemReplay(context, draft).play(steps, delays);
  }
  if (links.some(({ event, result }) => event === 'migrate' && result === 'applied')) doubt = MIGRATED;
  const line = compare(named, before, drafted);
  return { line: line && { ...line, doubt }, events: drafted.events, notReplayed };
}
