import type { Difference, Ending, Omission, Summary } from '../../../authoring/backtest/report.ts';
import { differingFields } from '../../../authoring/backtest/timeline.ts';
import { own } from '../../../model/json.ts';

const WIDEST_VALUE = 60;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? 'not set';
  return text.length > WIDEST_VALUE ? `${text.slice(0, WIDEST_VALUE)}…` : text;
}

function placeOf(ending: Ending | null): string {
  if (ending === null) return 'not taken';
  if (ending.movedTo) return `moved to ${ending.movedTo}`;
  return ending.deleted ? 'deleted' : (ending.state ?? 'stored');
}

function changesOf({ was, would }: Difference): string[] {
  const pairs = [['state', placeOf(was), placeOf(would)]];
  if (was && would) {
    pairs.push(['outcome', was.outcome ?? 'none', would.outcome ?? 'none']);
    for (const name of differingFields(was.fields, would.fields)) {
      pairs.push([`fields.${name}`, shown(own(was.fields, name)), shown(own(would.fields, name))]);
    }
  }
  return pairs.flatMap(([name, a, b], index) => (index < 2 && a === b ? [] : `${name}: ${a} → ${b}`));
}

function describeDifference(difference: Difference): string[] {
  const { type, parting, misfits, doubt } = difference;
  const by = parting?.actor ? ` by ${parting.actor}` : '';
  return [
    ...(type === 'same' ? ['It would end the same.'] : changesOf(difference)),
    ...(parting ? [`They part at ${parting.at}, ${parting.event}${by}.`, `  ${parting.why}`] : []),
    ...misfits.map(({ at, from, choice, why }) => `"${choice}" from ${from} at ${at} would not count. ${why}`),
    ...(doubt ? [`Note: ${doubt}`] : []),
  ];
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function describeSummary({ items, same, different, failed, skipped, events, misfits, notReplayed }: Summary): string[] {
  if (items === 0) return ['There is nothing to replay. Of a folder, only the items that you may read are replayed.'];
  const rest = [`${same} the same`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean);
  return [
    `${counted(items, 'item')}, ${counted(events, 'event')}: ${different} would end differently, ${rest.join(', ')}.`,
    misfits && `${counted(misfits, 'old answer')} would not count.`,
    notReplayed &&
      `Not replayed: ${counted(notReplayed, 'refused, failed or ignored event')}, which the draft might take.`,
  ].filter((line) => typeof line === 'string');
}

export function describeLine(line: Difference | Omission | Summary): string[] {
  if (line.type === 'summary') return describeSummary(line);
  const details = 'why' in line ? [`${line.type}: ${line.why}`] : describeDifference(line);
  return [`${line.item}  ${line.subject}`.trimEnd(), ...details.map((detail) => `  ${detail}`), ''];
}
