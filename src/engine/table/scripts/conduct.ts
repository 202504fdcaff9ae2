import type { AnyNode, Identifier } from 'acorn';
import type { JsonObject } from '../../../model/json.ts';
import type { Row } from '../../../model/table.ts';
import { readAsk, UNKNOWN_ASK, type Ask } from './asks.ts';
import { ANYTHING, readsThrough, simpleFieldsOf, writesThrough, type Target } from './item-writes.ts';
import { chainFrom, type MaybeScript, type Script, type TableScripts } from './read.ts';

/** What some code may do. It errs on the side of too much. */
export interface Deeds {
  asks: Ask[];
  writes: Target[];
  reads: Target[];
  /** It may take the item out of its folder. */
  removes: boolean;
  /** It may raise events through `store`, in somebody else's name. */
  raises: boolean;
  /** It uses a variable of the common script, through which scripts can hand each other anything. */
  shares: boolean;
}

/** What a piece of code does itself, and the names of the common script that it uses. */
type Piece = Partial<Deeds> & { uses?: string };

const UNKNOWN: Piece = {
  asks: [UNKNOWN_ASK],
  writes: [ANYTHING],
  reads: [ANYTHING],
  removes: true,
  raises: true,
  shares: true,
};
/** They reach any name without spelling it. */
const BACK_DOORS = ['eval', 'Function', 'globalThis', 'global'];

export const allOf = (some: readonly Partial<Deeds>[]): Deeds => ({
  asks: [...new Set(some.flatMap(({ asks = [] }) => asks))],
  writes: [...new Set(some.flatMap(({ writes = [] }) => writes))],
  reads: [...new Set(some.flatMap(({ reads = [] }) => reads))],
  removes: some.some(({ removes }) => removes),
  raises: some.some(({ raises }) => raises),
  shares: some.some(({ shares }) => shares),
});

/** The name of a function or plain value that a statement declares for good. It does nothing until it is used. */
function fixedNameOf(statement: AnyNode): string | undefined {
  if (statement.type === 'FunctionDeclaration') return statement.id?.name;
  if (statement.type !== 'VariableDeclaration' || statement.kind !== 'const') return undefined;
  const [first, second] = statement.declarations;
  const isFixed = /^(?:Literal|(?:Arrow)?FunctionExpression)$/.test(first?.init?.type ?? '');
  return isFixed && !second && first?.id.type === 'Identifier' ? first.id.name : undefined;
}

function statementAround(script: Script, node: AnyNode): AnyNode {
  let statement = node;
  while (script.parentOf(statement) !== script.program) statement = script.parentOf(statement);
  return statement;
}

/** What the actions of a table may do, with all that they call in the common script. No script is run. */
export class Conduct {
  readonly #common: MaybeScript;
  readonly #simpleFields: ReadonlySet<string>;
  readonly #fixed = new Map<string, Piece[]>();
  readonly #actions = new Map<Row, Deeds>();
  readonly #tested = new Map<Row, Target[]>();

  constructor({ common, rows }: TableScripts, fields: JsonObject | undefined) {
    this.#common = common;
    this.#simpleFields = simpleFieldsOf(fields);
    const always = this.#follow(common ? this.#sortCommon(common) : this.#piecesOf(common));
    const expressions = [...rows.values()].flatMap(({ condition, at }) => [condition, at]);
    const handedOver = allOf(expressions.map((one) => this.#follow(this.#piecesOf(one))).filter((one) => one.shares));
    for (const [row, { action, condition }] of rows) {
      const test = this.#follow(this.#piecesOf(condition));
      this.#tested.set(row, allOf([test, test.shares ? always : {}]).reads);
      const own = this.#follow(this.#piecesOf(action));
      this.#actions.set(row, action === undefined ? own : allOf([own, always, own.shares ? handedOver : {}]));
    }
  }

  of(row: Row): Deeds {
    return this.#actions.get(row) ?? allOf([UNKNOWN]);
  }

  /** What of the item the row's condition may read. */
  testedBy(row: Row): Target[] {
    return this.#tested.get(row) ?? [];
  }

  /** What of the item decides whom this call asks, as far as its options show. */
  consultedBy({ who }: Ask): Target[] {
    return who ? this.#follow(who.uses.map((use) => this.#pieceAt(who.script, use))).reads : [];
  }

  /** Files the pieces of each fixed name under it, and gives the rest. */
  #sortCommon(common: Script): Piece[] {
    for (const name of common.program.body.flatMap((one) => fixedNameOf(one) ?? [])) this.#fixed.set(name, []);
    const rest: Piece[] = [];
    for (const use of [...common.free, ...[...common.declared.values()].flat()]) {
      const name = fixedNameOf(statementAround(common, use));
      (name === undefined ? rest : this.#fixed.get(name))?.push(this.#pieceAt(common, use));
    }
    return rest;
  }

  #piecesOf(script: MaybeScript): Piece[] {
    return script === null ? [UNKNOWN] : script ? [...script.free].map((use) => this.#pieceAt(script, use)) : [];
  }

  #pieceAt(script: Script, use: Identifier): Piece {
    const { name } = use;
    if (this.#common?.declared.has(name)) return this.#fixed.has(name) ? { uses: name } : { shares: true };
    if (name === 'item')
      return { writes: writesThrough(script, use, this.#simpleFields), reads: readsThrough(script, use) };
    if (name === 'ask') return { asks: [readAsk(script, use, this.#common)] };
    if (name === 'store') return { raises: !['get', 'list'].includes(chainFrom(script, use).keys[0]?.[0] ?? '') };
    return BACK_DOORS.includes(name) ? UNKNOWN : { removes: name === 'remove' || name === 'moveTo' };
  }

  #follow(start: readonly Piece[]): Deeds {
    const pieces = [...start];
    const seen = new Set<string>();
    for (const { uses } of pieces) {
      if (uses === undefined || seen.has(uses)) continue;
      seen.add(uses);
      for (const piece of this.#fixed.get(uses) ?? []) pieces.push(piece);
    }
    return allOf(pieces);
  }
}
