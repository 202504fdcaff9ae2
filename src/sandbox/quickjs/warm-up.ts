import type { Scope } from '../../engine/scripts.ts';
import type { Row } from '../../model/table.ts';
import { compile } from './compile.ts';
import type { Machine } from './machine.ts';
import { Session } from './session.ts';

const ROW: Row = {
  index: 0,
  label: 'Warm-up',
  event: 'onCreate',
  states: [],
  manual: false,
  edits: [],
  action: 'item.fields.list.push({ at: new Date() }); mail({ html: html`${item.text}${item.fields.list[0] * 2}` })',
};

const SCOPE: Scope = {
  seed: '',
  now: 0,
  item: { fields: { list: [1.5] } },
  event: {},
  text: () => '<',
  previous: () => null,
  reply: () => null,
  request: () => null,
  user: () => null,
};

/** V8 compiles each WebAssembly function at its first call, which would take milliseconds from the first event. */
export function warmUp(machine: Machine): void {
  new Session(machine, compile(machine, { rows: [ROW] }), SCOPE, Infinity, () => 0).action(ROW, null);
}
