import type { AnyNode, Identifier } from 'acorn';
import type { JsonObject } from '../../../model/json.ts';
import { DEFAULT_CHOICES } from '../../../model/request.ts';
import type { Row } from '../../../model/table.ts';
import {
  ANYTHING,
  readsThrough,
  simpleFieldsOf,
  writesThrough,
  type ItemPart,
  type TableNames,
} from './item-access.ts';
import { chainFrom, keyOf, type MaybeScript, type Script, type TableScripts } from './parse.ts';

/** One use of `ask`, as far as its source tells. */
export interface Ask {
  /** The item's creator may be among those who answer. */
  self: boolean;
  /** Undefined where they are not spelt out. */
  choices: readonly string[] | undefined;
  /** Undefined where it covers everything, or does not spell out what. */
  covers?: readonly string[];
  /** The fields that its answers may set. Undefined where they are not spelt out. */
  fields: readonly string[] | undefined;
  /** The names in the options that say who is asked. */
  who?: { script: Script; uses: Identifier[] };
}

const UNKNOWN_ASK: Ask = { self: true, choices: undefined, fields: undefined };

/** Undefined unless the call spells out each of its options. */
function optionsOf(script: Script, ask: Identifier): Map<string, AnyNode> | undefined {
  const call = script.parentOf(ask);
  const given = call.type === 'CallExpression' && call.callee === ask ? call.arguments[0] : undefined;
  if (given?.type !== 'ObjectExpression') return undefined;
  const options = new Map<string, AnyNode>();
  for (const property of given.properties) {
    if (property.type !== 'Property') return undefined;
    const key = keyOf(property.key, property.computed);
    // The options leave the sandbox as JSON, so either of these could stand in for all the others.
    if (key === undefined || key === 'toJSON' || key === '__proto__') return undefined;
    options.set(key, property.value);
  }
  return options;
}

const READ_ONLY_KEYS = ['length', 'at', 'concat', 'includes', 'indexOf', 'join', 'slice', 'toReversed', 'toSorted'];
/** These hand the list itself to their function, as its third argument. */
const VISITING_KEYS = ['every', 'filter', 'find', 'flatMap', 'forEach', 'map', 'some'];

function leavesListAlone(script: Script, use: Identifier): boolean {
  const around = script.parentOf(use);
  const outer = script.parentOf(around);
  if (around.type === 'SpreadElement' || around.type === 'ForOfStatement') return true;
  if (around.type === 'VariableDeclarator') return around.id === use;
  if (around.type === 'Property') {
    const call = script.parentOf(outer);
    return (
      call.type === 'CallExpression' &&
      call.callee.type === 'Identifier' &&
      call.callee.name === 'ask' &&
      script.free.has(call.callee)
    );
  }
  if (around.type !== 'MemberExpression' || around.object !== use) return false;
  if (outer.type === 'AssignmentExpression' ? outer.left === around : outer.type === 'UpdateExpression') return false;
  const key = keyOf(around.property, around.computed) ?? '';
  const visitor = outer.type === 'CallExpression' && VISITING_KEYS.includes(key) ? outer.arguments[0] : undefined;
  if (visitor?.type !== 'ArrowFunctionExpression') return READ_ONLY_KEYS.includes(key);
  return visitor.params.length < 3 && visitor.params.every(({ type }) => type !== 'RestElement');
}

/** The values of the common script's constants. A list is left out if any script might change what it holds. */
function constantsOf({ common, rows }: TableScripts): Map<string, AnyNode> {
  const constants = new Map<string, AnyNode>();
  if (!common) return constants;
  const scripts = [...rows.values()].flatMap((row) => Object.values(row).flatMap((script) => script ?? []));
  const isLeftAlone = (name: string) =>
    common.declared.get(name)?.every((use) => leavesListAlone(common, use)) &&
    scripts.every((script) => [...script.free].every((use) => use.name !== name || leavesListAlone(script, use)));
  for (const statement of common.program.body) {
    if (statement.type !== 'VariableDeclaration' || statement.kind !== 'const') continue;
    for (const { id, init } of statement.declarations) {
      if (id.type !== 'Identifier' || !init) continue;
      if (init.type !== 'ArrayExpression' || isLeftAlone(id.name)) constants.set(id.name, init);
    }
  }
  return constants;
}

function textsIn(list: AnyNode | null | undefined): string[] | undefined {
  if (list?.type !== 'ArrayExpression') return undefined;
  const texts = list.elements.flatMap((one) => (one?.type === 'Literal' ? String(one.value) : []));
  return texts.length === list.elements.length ? texts : undefined;
}

function readAsk(script: Script, ask: Identifier, common: MaybeScript, constants: Map<string, AnyNode>): Ask {
  const options = optionsOf(script, ask);
  if (!options) return UNKNOWN_ASK;
  function valueOf(node: AnyNode): AnyNode | undefined {
    if (node.type !== 'Identifier') return node;
    const isCommon = script === common ? common.declared.get(node.name)?.includes(node) : script.free.has(node);
    return isCommon ? constants.get(node.name) : undefined;
  }
  const [self, choices] = [options.get('self'), options.get('choices')];
  const [covers, fields] = [options.get('covers'), options.get('fields')];
  const covered = covers && valueOf(covers);
  const people = ['to', 'groups', 'policy'].flatMap((name) => options.get(name) ?? []);
  const uses = [...script.free, ...[...script.declared.values()].flat()];
  return {
    covers: covered?.type === 'Literal' ? [String(covered.value)] : textsIn(covered),
    fields: fields ? textsIn(valueOf(fields)) : [],
    who: { script, uses: uses.filter((use) => people.some(({ start, end }) => start <= use.start && use.end <= end)) },
    self: self !== undefined && !(self.type === 'Literal' && self.value === false),
    choices: choices ? textsIn(valueOf(choices)) : DEFAULT_CHOICES,
  };
}

/** What some code may do. Where that cannot be told, it includes too much, so that proofs stay sound. */
export interface ScriptBehaviour {
  asks: Ask[];
  writes: ItemPart[];
  reads: ItemPart[];
  /** It may take the item out of its folder. */
  removes: boolean;
  /** It may raise events through `store`, in somebody else's name. */
  raises: boolean;
  /** It uses a variable of the common script, through which scripts can hand each other anything. */
  shares: boolean;
}

/** What a piece of code does itself, and the names of the common script that it uses. */
type Piece = Partial<ScriptBehaviour> & { uses?: string };

const UNKNOWN: Piece = {
  asks: [UNKNOWN_ASK],
  writes: [ANYTHING],
  reads: [ANYTHING],
  removes: true,
  raises: true,
  shares: true,
};
/** Code that uses one of these can reach any name without spelling it. */
const DYNAMIC_ACCESS = ['eval', 'Function', 'globalThis', 'global'];

export const allOf = (some: readonly Partial<ScriptBehaviour>[]): ScriptBehaviour => ({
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
export class ScriptAnalysis {
  readonly #common: MaybeScript;
  readonly #constants: Map<string, AnyNode>;
  readonly #names: TableNames;
  readonly #fixed = new Map<string, Piece[]>();
  readonly #actions = new Map<Row, ScriptBehaviour>();
  readonly #tested = new Map<Row, ItemPart[]>();

  constructor({ common, rows }: TableScripts, fields: JsonObject | undefined) {
    this.#common = common;
    this.#constants = constantsOf({ common, rows });
    this.#names = { simple: simpleFieldsOf(fields), isTaken: (name) => common?.declared.has(name) ?? false };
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

  of(row: Row): ScriptBehaviour {
    return this.#actions.get(row) ?? allOf([UNKNOWN]);
  }

  /** What of the item the row's condition may read. */
  testedBy(row: Row): ItemPart[] {
    return this.#tested.get(row) ?? [];
  }

  /** What of the item decides whom this call asks, as far as its options show. */
  consultedBy({ who }: Ask): ItemPart[] {
    return who ? this.#follow(who.uses.map((use) => this.#pieceAt(who.script, use))).reads : [];
  }

  /** Stores what each function or constant of the common script does under its name, and gives what always runs. */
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
    if (name === 'item') return { writes: writesThrough(script, use, this.#names), reads: readsThrough(script, use) };
    if (name === 'ask') return { asks: [readAsk(script, use, this.#common, this.#constants)] };
    if (name === 'store') return { raises: !['get', 'list'].includes(chainFrom(script, use).keys[0]?.[0] ?? '') };
    return DYNAMIC_ACCESS.includes(name) ? UNKNOWN : { removes: name === 'remove' || name === 'moveTo' };
  }

  #follow(start: readonly Piece[]): ScriptBehaviour {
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
