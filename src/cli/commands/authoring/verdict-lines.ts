import type { RowVerdict, TimerView } from '../../../authoring/explain.ts';
import { momentText } from '../../client/item-lines.ts';
import { columns } from '../../client/terminal.ts';

const WORDS: Record<RowVerdict['verdict'], string> = {
  fired: 'FIRED',
  ran: 'ran',
  undone: 'undone',
  passed: 'passed over',
  skipped: 'skipped',
  unreached: 'not reached',
  other: 'not for this',
};

const why = ({ reason, condition }: RowVerdict) =>
  condition && reason.includes('condition') ? `${reason}: ${condition.replace(/\s+/g, ' ')}` : reason;

const title = ({ number, row, event }: RowVerdict) =>
  row === `row ${number}` ? `${row} (${event})` : `row ${number} "${row}"`;

export const verdictLines = (rows: RowVerdict[]): string[] =>
  columns(rows.map((row) => [title(row), WORDS[row.verdict], why(row)])).map((line) => `    ${line}`);

export const timerText = ({ row, dueAt, newState }: TimerView): string =>
  `"${row}" at ${momentText(dueAt)}${newState ? `, which leads to ${newState}` : ''}`;
