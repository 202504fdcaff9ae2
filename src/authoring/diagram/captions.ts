import type { Row, RowEvent } from '../../model/table.ts';

/** What a diagram says of one row. */
export interface Caption {
  name: string;
  /** What fires it, phrase by phrase. */
  trigger: string[];
}

const LONGEST_SCRIPT = 60;
const EFFECT_CALL = /(?<![\w$.])(?:ask|remind|escalate|mail|moveTo|copyTo|remove|webhook)(?=\()/g;

const EVENT_WORDS: Record<RowEvent, string> = {
  onCreate: 'create',
  onChange: 'edit',
  onDelete: 'delete',
  onTimer: 'timer',
  onReceive: 'mail',
  onEnter: 'on entry',
  onExit: 'on exit',
};

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** Neither XML nor a terminal can hold a control character, and a change of direction would reach past the name. */
export const visible = (text: string): string =>
  oneLine(text).replace(/[\p{Cc}\p{Bidi_Control}\uFFFE\uFFFF]/gu, '\uFFFD');

function gist(script: string): string {
  const text = oneLine(script.replaceAll('item.fields.', ''));
  return text.length > LONGEST_SCRIPT ? `${text.slice(0, LONGEST_SCRIPT - 1).toWellFormed()}…` : text;
}

function eventWords({ event, manual, outcome, after, every, at }: Row): string {
  if (manual) return 'manual';
  if (outcome !== undefined) return `outcome “${outcome}”`;
  const times = [after && `after ${after}`, every && `every ${every}`, at && `at ${gist(at)}`];
  return times.filter(Boolean).join(', ') || EVENT_WORDS[event];
}

/** What it does to the world is the best name for an entry or exit row that has none. */
function effectsOf({ event, action = '' }: Row): string {
  if (event !== 'onEnter' && event !== 'onExit') return '';
  return [...new Set(action.match(EFFECT_CALL))].map((name) => `${name}()`).join(', ');
}

/** For those who may read an item but not its table: only the rows that lead somewhere, by their names. */
export function outlineCaptionOf(row: Row): Caption | undefined {
  const leadsOn = row.newState !== undefined || row.event === 'onDelete';
  const name = row.name ?? row.outcome ?? EVENT_WORDS[row.event];
  return leadsOn ? { name: visible(name), trigger: row.after ? [visible(`after ${row.after}`)] : [] } : undefined;
}

export function captionOf(row: Row): Caption {
  const who = row.by ? ` by ${row.by.join(' or ') || 'nobody'}` : '';
  const condition = row.condition === undefined ? [] : [`if ${gist(row.condition)}`];
  return {
    name: visible(row.name ?? (effectsOf(row) || row.label)),
    trigger: [eventWords(row) + who, ...condition].map(visible),
  };
}
