import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { isObject, type JsonObject } from '../../../../../src/model/json.ts';

export interface JsonError {
  offset: number;
  length: number;
  message: string;
}

type ParsedJson = { value: JsonObject; faults?: undefined } | { value?: undefined; faults: JsonError[] };

const WIDTH = 100;

/** As in table files, there may be comments and trailing commas. */
export const treeOf = (text: string, errors: ParseError[] = []): Node | undefined =>
  parseTree(text, errors, { allowTrailingComma: true });

/** A repeated key is an error, because an edit would change the first and the server would read the last. */
function* repeatedKeys({ type, children = [] }: Node): Generator<JsonError> {
  const seen = new Set<unknown>();
  for (const child of children) {
    const key = type === 'object' ? child.children?.[0] : undefined;
    if (key && seen.has(key.value)) yield { ...key, message: `"${key.value}" is given twice; remove one` };
    seen.add(key?.value);
    yield* repeatedKeys(child);
  }
}

export function readJson(text: string): ParsedJson {
  const errors: ParseError[] = [];
  const root = treeOf(text, errors);
  // Only the first error is reported, since the others usually follow from it.
  const [first] = errors;
  if (first) {
    const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    return { faults: [{ ...first, message: `this is not JSON: ${words.toLowerCase()}` }] };
  }
  if (root?.type !== 'object') return { faults: [{ offset: 0, length: 1, message: 'it must be an object, in { }' }] };
  const faults = [...repeatedKeys(root)];
  return faults.length ? { faults } : { value: getNodeValue(root) as JsonObject };
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

const membersOf = (value: object): [prefix: string, member: unknown][] =>
  Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => [Array.isArray(value) ? '' : `${JSON.stringify(key)}: `, member]);

function onOneLine(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = membersOf(value)
    .map(([prefix, member]) => prefix + onOneLine(member))
    .join(', ');
  return Array.isArray(value) ? `[${inner}]` : inner ? `{ ${inner} }` : '{}';
}

/** Formats JSON as people write tables, keeping on one line what fits. `taken` is the width used on the first line. */
export function printJson(value: unknown, indent = '', taken = 0): string {
  const line = onOneLine(value);
  if (typeof value !== 'object' || value === null) return line;
  const isList = Array.isArray(value) && value.some(isObject);
  if (!isList && indent.length + taken + line.length <= WIDTH && (indent || line === '{}')) return line;
  const inner = `${indent}  `;
  const lines = membersOf(value).map(([prefix, member]) => inner + prefix + printJson(member, inner, prefix.length));
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  return `${open}\n${lines.join(',\n')}\n${indent}${close}`;
}
