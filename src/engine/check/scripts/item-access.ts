import type { AnyNode, Identifier } from 'acorn';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { listOf } from '../../../model/schema.ts';
import { GIVEN_NAMES } from '../../scripts.ts';
import { chainFrom, keyOf, type Script } from './parse.ts';

/** Stands for a write whose target cannot be told. */
export const ANYTHING = Symbol('anything');
export type ItemPart = string | typeof ANYTHING;

const SIMPLE_TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'null'];
/** These functions neither change nor keep what they are given. */
const READING_FUNCTIONS = [...GIVEN_NAMES, 'String', 'Number', 'Boolean'];
/** These methods change nothing, and return no part of the object. */
const READING_METHODS = ['includes', 'indexOf', 'join', 'startsWith', 'endsWith', 'toFixed', 'toString', 'trim'];
const CARRIERS = ['LogicalExpression', 'ConditionalExpression', 'Property', 'ObjectExpression', 'ArrayExpression'];
const READERS = ['BinaryExpression', 'UnaryExpression', 'IfStatement', 'ExpressionStatement'];

/** The fields that cannot hold a list or an object, and so cannot be changed through a copy of their value. */
export function simpleFieldsOf(schema: JsonObject | undefined): Set<string> {
  const isSimple = ({ type, enum: values }: JsonObject) =>
    Array.isArray(values)
      ? values.every((value) => value === null || typeof value !== 'object')
      : type !== undefined && listOf<unknown>(type).every((one) => SIMPLE_TYPES.includes(one));
  const properties = Object.entries(isObject(schema?.properties) ? schema.properties : {});
  return new Set(properties.filter(([, one]) => isObject(one) && isSimple(one)).map(([name]) => name));
}

function isAssigned(script: Script, node: AnyNode): boolean {
  const parent = script.parentOf(node);
  if (parent.type === 'UnaryExpression') return parent.operator === 'delete';
  if (parent.type === 'Property') return parent.value === node && script.parentOf(parent).type === 'ObjectPattern';
  if (parent.type === 'BinaryExpression' || parent.type === 'LogicalExpression') return false;
  return (
    ('left' in parent && parent.left === node) || /^(?:UpdateExpression|ArrayPattern|RestElement)$/.test(parent.type)
  );
}

/** The value ends up in an operator, a text or a function of ours, and so in no variable. */
function isOnlyRead(script: Script, value: AnyNode, isTaken: (name: string) => boolean): boolean {
  const isReading = (callee: AnyNode, names = READING_FUNCTIONS) =>
    callee.type === 'Identifier' && script.free.has(callee) && names.includes(callee.name) && !isTaken(callee.name);
  let parent = script.parentOf(value);
  while (CARRIERS.includes(parent.type)) parent = script.parentOf(parent);
  if (parent.type === 'CallExpression') {
    const { callee, arguments: given } = parent;
    if (callee.type !== 'MemberExpression') return isReading(callee);
    // With a second argument, it would hand the value to that function.
    return (
      given.length === 1 &&
      isReading(callee.object, ['JSON']) &&
      keyOf(callee.property, callee.computed) === 'stringify'
    );
  }
  if (parent.type !== 'TemplateLiteral') return READERS.includes(parent.type);
  const tagged = script.parentOf(parent);
  return tagged.type !== 'TaggedTemplateExpression' || isReading(tagged.tag);
}

/** The keys in `const { a, b } = value`. */
function keysTakenFrom(script: Script, value: AnyNode): ItemPart[] {
  const parent = script.parentOf(value);
  if (parent.type !== 'VariableDeclarator' || parent.id.type !== 'ObjectPattern') return [ANYTHING];
  return parent.id.properties.map((one) => (one.type === 'Property' ? keyOf(one.key, one.computed) : null) ?? ANYTHING);
}

export interface TableNames {
  simple: ReadonlySet<string>;
  /** Whether the common script declares this name, so that it is not ours. */
  isTaken(this: void, name: string): boolean;
}

/** What one use of `item` may change. A list or object that is passed where we cannot follow it counts as changed. */
export function writesThrough(script: Script, item: Identifier, { simple, isTaken }: TableNames): ItemPart[] {
  const { keys, top } = chainFrom(script, item);
  const [part, field] = keys.map(([key]) => key);
  const parent = script.parentOf(top);
  const isCalled = parent.type === 'CallExpression' && parent.callee === top;
  const isContent = part === 'subject' || part === 'attachments' || part === 'fields';
  if (part !== undefined && !isContent) return part in Object.prototype ? [ANYTHING] : [];

  const isField = part === 'fields' && field !== undefined && !(field in Object.prototype);
  const target = (isField ? field : part === 'fields' ? undefined : part) ?? ANYTHING;
  if (isAssigned(script, top)) return [target];
  if (isField ? simple.has(field) : part === 'subject') return [];
  const last = keys.at(-1)?.[0] ?? '';
  if (isCalled ? READING_METHODS.includes(last) : isOnlyRead(script, top, isTaken)) return [];
  if (part !== 'fields' || keys.length > 1) return part === 'attachments' && field === 'length' ? [] : [target];
  return keysTakenFrom(script, top).filter((name) => name === ANYTHING || !simple.has(name));
}

/** What one use of `item` may read, of all that can be edited. */
export function readsThrough(script: Script, item: Identifier): ItemPart[] {
  const { keys, top } = chainFrom(script, item);
  const [part, field] = keys.map(([key]) => key);
  if (isAssigned(script, top)) return [];
  if (part === 'fields') return keys.length > 1 ? [field ?? ANYTHING] : keysTakenFrom(script, top);
  if (part === undefined) return [ANYTHING];
  return ['subject', 'text', 'attachments'].includes(part) ? [part] : [];
}
