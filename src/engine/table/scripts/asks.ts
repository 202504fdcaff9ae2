import type { AnyNode, Identifier } from 'acorn';
import { DEFAULT_CHOICES } from '../../../model/request.ts';
import { keyOf, type MaybeScript, type Script } from './read.ts';

/** One use of `ask`, as far as its source tells. */
export interface Ask {
  /** The item's creator may be among those who answer. */
  self: boolean;
  /** Undefined where they are not spelt out. */
  choices: readonly string[] | undefined;
  /** Undefined where it covers everything, or does not spell out what. */
  covers?: readonly string[];
  /** The names in the options that say who is asked. */
  who?: { script: Script; uses: Identifier[] };
}

export const UNKNOWN_ASK: Ask = { self: true, choices: undefined };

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

/** For a name of the common script, the value that it is declared with. */
function constantBehind(node: AnyNode, script: Script, common: MaybeScript): AnyNode | null | undefined {
  if (node.type !== 'Identifier') return node;
  const isCommon = script === common ? common.declared.get(node.name)?.includes(node) : script.free.has(node);
  return common?.program.body
    .flatMap((one) => (isCommon && one.type === 'VariableDeclaration' && one.kind === 'const' ? one.declarations : []))
    .find(({ id }) => id.type === 'Identifier' && id.name === node.name)?.init;
}

function textsIn(list: AnyNode | null | undefined): string[] | undefined {
  if (list?.type !== 'ArrayExpression') return undefined;
  const texts = list.elements.flatMap((one) => (one?.type === 'Literal' ? String(one.value) : []));
  return texts.length === list.elements.length ? texts : undefined;
}

export function readAsk(script: Script, ask: Identifier, common: MaybeScript): Ask {
  const options = optionsOf(script, ask);
  if (!options) return UNKNOWN_ASK;
  const [self, choices] = [options.get('self'), options.get('choices')];
  const covers = options.get('covers');
  const covered = covers && constantBehind(covers, script, common);
  const people = ['to', 'groups', 'policy'].flatMap((name) => options.get(name) ?? []);
  const uses = [...script.free, ...[...script.declared.values()].flat()];
  return {
    covers: covered?.type === 'Literal' ? [String(covered.value)] : textsIn(covered),
    who: { script, uses: uses.filter((use) => people.some(({ start, end }) => start <= use.start && use.end <= end)) },
    self: self !== undefined && !(self.type === 'Literal' && self.value === false),
    choices: choices ? textsIn(constantBehind(choices, script, common)) : DEFAULT_CHOICES,
  };
}
