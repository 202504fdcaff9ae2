import type { Program } from '../../engine/scripts.ts';
import { Refusal } from '../../model/problem.ts';
import { capped, nameFault } from '../scripts/details.ts';
import { limitBehind } from './limits.ts';
import { FILENAME, link, placesIn, type Span } from '../scripts/link.ts';
import type { Machine, Value } from './machine.ts';
import type { Snapshot } from './snapshot.ts';

/** QuickJS as it is with a table's scripts compiled and none of them run. */
export interface Compiled {
  snapshot: Snapshot;
  /** What runs the common script. Without one, it has run before the snapshot. */
  program: Value | undefined;
  spans: Span[];
}

export function compile(machine: Machine, program: Program): Compiled {
  const { source, spans } = link(program);
  machine.restore(machine.base.snapshot);
  try {
    const linked = machine.evaluate(source, FILENAME);
    if (!program.script) machine.enter('common', linked);
    return { program: program.script ? linked : undefined, snapshot: machine.snapshot(), spans };
  } catch (error) {
    if (error instanceof SyntaxError) {
      const stack = error.stack ?? '';
      const span = placesIn(stack, spans)[0]?.span;
      const where = span ? nameFault(span.row, span.name, stack, spans) : 'The table';
      throw new Refusal('script_error', `${where}: ${capped(error.message)}`);
    }
    machine.broken = true;
    const limit = limitBehind(error);
    throw limit ? new Refusal('script_limit', `The table cannot be compiled: ${limit}`) : error;
  }
}
