import type { Completion, CompletionResult, CompletionSource } from '@codemirror/autocomplete';
import { syntaxTree } from '@codemirror/language';
import { findNodeAtLocation, getLocation, type JSONPath, type Location } from 'jsonc-parser';
import source from '../../../../../schemas/scripts.d.ts?raw';
import type { Json, JsonObject } from '../../../../../src/model/json.ts';
import { treeOf } from '../draft/json-text.ts';
import { objectOf, textOf, textsOf, type Outline } from '../draft/outline.ts';
import { namesAfter } from './complete-script.ts';
import { readDeclarations } from './script-names.ts';

const DECLARATIONS = readDeclarations(source);
const SCRIPT_PATH = /^(?:script|rows\/\d+\/(?:condition|action|compensate|at))(?:\/\d+)?$/;
const STATE_PATH = /^(?:final|(?:rows|rules)\/.*\/(?:state|newState|in))(?:\/\d+)?$/;

function completeScript(before: string, pos: number, explicit: boolean, outline: Outline): CompletionResult | null {
  if (!explicit && !/[\w$.]$/.test(before)) return null;
  const { typed, names } = namesAfter(before, DECLARATIONS, outline);
  return { from: pos - typed.length, options: names, validFor: /^[\w$]*$/ };
}

export const scriptCompletion =
  (outline: Outline): CompletionSource =>
  ({ state, pos, explicit }) =>
    /String|Comment/.test(syntaxTree(state).resolveInner(pos, -1).name)
      ? null
      : completeScript(state.sliceDoc(0, pos), pos, explicit, outline);

function alternativesOf(given: Json | undefined): JsonObject[] {
  const schema = objectOf(given);
  return [schema, ...(Array.isArray(schema.anyOf) ? schema.anyOf.flatMap(alternativesOf) : [])];
}

function memberSchema({ items, properties, patternProperties }: JsonObject, step: string | number) {
  if (typeof step === 'number') return items;
  return objectOf(properties)[step] ?? Object.values(objectOf(patternProperties))[0];
}

const schemasAt = (root: JsonObject, path: JSONPath): JsonObject[] =>
  path.reduce((schemas, step) => schemas.flatMap((one) => alternativesOf(memberSchema(one, step))), [root]);

function keysAt(text: string, { path }: Location, schema: JsonObject): Completion[] {
  const above = path.slice(0, -1);
  const root = treeOf(text);
  const members = (root && findNodeAtLocation(root, above)?.children) ?? [];
  const taken = members.map((member): unknown => member.children?.[0]?.value).filter((key) => key !== path.at(-1));
  return schemasAt(schema, above)
    .flatMap(({ properties }) => Object.entries(objectOf(properties)))
    .filter(([label]) => !taken.includes(label))
    .map(([label, member]) => ({ label, info: textOf(objectOf(member).description), type: 'property' }));
}

const valuesAt = ({ path }: Location, schema: JsonObject, outline?: Outline): Completion[] => [
  ...(outline && STATE_PATH.test(path.join('/')) ? outline.states : []).map((label) => ({ label })),
  ...schemasAt(schema, path).flatMap((one) =>
    textsOf(one.enum).map((label, index) => ({ label, info: textsOf(one.enumDescriptions)[index] })),
  ),
];

/** Completes keys and values from a JSON Schema. With a table's `outline`, it also completes states and scripts. */
export const jsonCompletion =
  (schema: JsonObject = {}, outline?: Outline): CompletionSource =>
  (context) => {
    const { state, pos, explicit } = context;
    const text = state.doc.toString();
    const location = getLocation(text, pos);
    const { previousNode: node, isAtPropertyKey, path } = location;
    const isQuoted = node !== undefined && text[node.offset] === '"' && pos > node.offset;
    if (isQuoted && pos >= node.offset + node.length && text[pos - 1] === '"' && pos > node.offset + 1) return null;
    if (isQuoted && outline && !isAtPropertyKey && SCRIPT_PATH.test(path.join('/'))) {
      return completeScript(text.slice(node.offset + 1, pos), pos, explicit, outline);
    }
    const from = isQuoted ? node.offset + 1 : (context.matchBefore(/\w+/)?.from ?? pos);
    if (!isQuoted && !explicit && from === pos) return null;
    const options = (isAtPropertyKey ? keysAt(text, location, schema) : valuesAt(location, schema, outline)).map(
      (option) => {
        const quoted = JSON.stringify(option.label);
        return { ...option, apply: isQuoted ? quoted.slice(1, -1) : quoted + (isAtPropertyKey ? ': ' : '') };
      },
    );
    return { from, options };
  };
