import type { Row, RowEvent } from '../../model/table.ts';

/** The label of one row in a diagram. */
export interface Caption {
  name: string;
  /** What fires the row, in phrases that each start a new line. */
  trigger: string[];
}

const MAX_SCRIPT_LENGTH = 60;
const EFFECT_CALL = /(?<![\w$.])(?:ask|remind|escalate|mail|moveTo|copyTo|remove|webhook)(?=\()/g;

const EVENT_WORDS: Record<RowEvent, string> = {
  onCreate: 'create',
  onChange: 'edit',
  onDelete: 'delete',
  onTimer: 'timer',
  onChild: 'child',
  onParent: 'parent',
  onResult: 'result',
  onReceive: 'mail',
  onEnter: 'on entry',
  onExit: 'on exit',
};

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/**
 * Replaces control characters, which XML cannot hold, and bidi controls, which would reorder the text around a name.
 */
export const printable = (text: string): string =>
  oneLine(text).replace(/[\p{Cc}\p{Bidi_Control}\uFFFE\uFFFF]/gu, '\uFFFD');

function summarize(script: string): string {
  const text = oneLine(script.replaceAll('item.fields.', ''));
  return text.length > MAX_SCRIPT_LENGTH ? `${text.slice(0, MAX_SCRIPT_LENGTH - 1).toWellFormed()}…` : text;
}

function eventWords({ event, manual, outcome, after, every, at }: Row): string {
  if (manual) return 'manual';
  if (outcome !== undefined) return `outcome “${outcome}”`;
  const times = [after && `after ${after}`, every && `every ${every}`, at && `at ${summarize(at)}`];
  return times.filter(Boolean).join(', ') || EVENT_WORDS[event];
}

/** Names an unnamed entry or exit row after the functions that it calls, such as `ask()`. */
function effectsOf({ event, action = '' }: Row): string {
  if (event !== 'onEnter' && event !== 'onExit') return '';
  return [...new Set(action.match(EFFECT_CALL))].map((name) => `${name}()`).join(', ');
}

/** The caption for people who may read an item but not its table. It shows only rows that change the state, by name. */
export function outlineCaptionOf(row: Row): Caption | undefined {
  const leadsOn = row.newState !== undefined || row.event === 'onDelete';
  const name = row.name ?? row.outcome ?? EVENT_WORDS[row.event];
  return leadsOn ? { name: printable(name), trigger: row.after ? [printable(`after ${row.after}`)] : [] } : undefined;
}

export function captionOf(row: Row): Caption {
  const who = row.by ? ` by ${row.by.join(' or ') || 'nobody'}` : '';
  const condition = row.condition === undefined ? [] : [`if ${summarize(row.condition)}`];
  return {
    name: printable(row.name ?? (effectsOf(row) || row.label)),
    trigger: [eventWords(row) + who, ...condition].map(printable),
  };
}
