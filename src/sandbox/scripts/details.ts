import { storableText } from '../../model/json.ts';
import { nameRow } from '../../model/row.ts';
import type { Row } from '../../model/table.ts';
import { placesIn, type ScriptName, type Span } from './link.ts';

const MAX_MESSAGE_LENGTH = 2000;
const MAX_STACK_LENGTH = 10_000;

export const capped = (message: string): string =>
  storableText(message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message);

export function nameScript(row: Row | undefined, name: ScriptName): string {
  if (!row) return 'Common script';
  return `${nameRow(row)}, ${name === 'common' ? 'common script' : name}`;
}

/** Names a script and the line at which it threw, and then the line in the common script, if it had called that. */
export function nameFault(row: Row | undefined, name: ScriptName, stack: string, spans: readonly Span[]): string {
  const places = placesIn(stack.slice(0, MAX_STACK_LENGTH), spans);
  const lineOf = (place?: (typeof places)[number]) => (place && place.span.lines > 1 ? `, line ${place.line}` : '');
  const own = places.find(({ span }) => span.name === name && (!span.row || span.row.index === row?.index));
  const [innermost] = places;
  const called = name !== 'common' && innermost?.span.name === 'common' ? `, in common script${lineOf(innermost)}` : '';
  return nameScript(row, name) + lineOf(own) + called;
}
