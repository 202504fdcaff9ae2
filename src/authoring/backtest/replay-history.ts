import type { Table } from '../../engine/table/compile.ts';
import { nextDueAt } from '../../model/item.ts';
import { isAdhoc, type WorkflowRef } from '../../model/table.ts';
import type { ItemHistory } from '../../store/items/histories.ts';
import { readRecord, type Recorded } from './history-steps.ts';
import { compare, endsAs, noDelays, Replay, type Delays, type Stage } from './replay.ts';
import { omitted, type Verdict } from './report.ts';
import { endingOf } from './timeline.ts';

/** What the worker fetches only when it is needed. */
export interface Archive {
  text(hash: string): string;
  table(workflow: WorkflowRef): Table;
}

const UNCHECKED = 'Its own table is privileged, so the replay could not be checked against it.';
const MIGRATED = 'It was migrated, and the replay leaves that out, so the draft may not be the cause.';
const UNFAITHFUL = 'Its own table does not reproduce its history either, so the draft may not be the cause.';

/** Plays a history through its own table, with each timer at the time that it really fired, and notes those times. */
async function retrace(replay: Replay, { steps, wakes }: Recorded, now: number): Promise<Delays> {
  const { fired, overtaken } = noDelays();
  let next = 0;
  for (let index = 0; index <= steps.length; index++) {
    for (let wake; (wake = wakes[next])?.after === index; next++) {
      const due = nextDueAt(replay.item) ?? Infinity;
      if (!wake || due > wake.at) continue;
      fired.set(due, [...(fired.get(due) ?? []), wake]);
      await replay.wake(wake);
    }
    const step = steps[index];
    for (const { dueAt } of replay.item?.timers ?? []) {
      if (dueAt !== null && dueAt <= (step?.at ?? now)) overtaken.set(dueAt, index);
    }
    if (step) await replay.take(step, index);
    if (!replay.item) break;
  }
  return { fired, overtaken };
}

/**
 * A difference is not laid at the draft's door until the item's own table has been replayed too. That shows how late
 * its timers ran, and a timer of the draft that is due at the same moment is then just as late.
 */
export async function judgeHistory(
  history: ItemHistory,
  draft: Table,
  site: Stage,
  archive: Archive,
): Promise<Verdict> {
  const { item, links, text } = history;
  const named = { item: item.id, subject: item.subject };
  const skipped = (why: string) => omitted({ type: 'skipped', ...named, why });
  if (links.some(({ details }) => details === null)) return skipped('It has been erased.');
  if (isAdhoc(item.workflow)) return skipped('It brought its own table.');

  // The item may have lived on since the backtest began.
  const stage = { ...site, now: Math.max(site.now, Date.parse(links.at(-1)?.at ?? item.updatedAt)) };
  const recorded = readRecord(history, (hash) =>
    hash === null ? '' : ((hash === item.textHash ? text : null) ?? archive.text(hash)),
  );
  const { steps, timeline, workflow, notReplayed } = recorded;
  const before = { ending: endingOf(item), timeline };
  let drafted = await new Replay(stage, draft).play(steps);
  if (!compare(named, before, drafted)) return { events: drafted.events, notReplayed };

  const ownTable = workflow ? archive.table(workflow) : null;
  let doubt: string | undefined = UNCHECKED;
  if (!ownTable?.privileged) {
    const control = new Replay(stage, ownTable);
    const delays = await retrace(control, recorded, stage.now);
    doubt = endsAs(control, before.ending) ? undefined : UNFAITHFUL;
    if (delays.fired.size + delays.overtaken.size > 0) drafted = await new Replay(stage, draft).play(steps, delays);
  }
  if (links.some(({ event, result }) => event === 'migrate' && result === 'applied')) doubt = MIGRATED;
  const line = compare(named, before, drafted);
  return { line: line && { ...line, doubt }, events: drafted.events, notReplayed };
}
