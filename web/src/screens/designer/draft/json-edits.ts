// These edits keep the author's formatting and comments. The `modify` of jsonc-parser would reformat whole lines.
import { applyEdits, findNodeAtLocation, type Edit, type JSONPath, type Node } from 'jsonc-parser';
import { printJson, treeOf } from './json-text.ts';

const endOf = ({ offset, length }: Node) => offset + length;
const between = (offset: number, end: number, content = ''): Edit => ({ offset, length: end - offset, content });
const lineBefore = (text: string, offset: number) => text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
const indentAt = (text: string, offset: number) => /^\s*/.exec(lineBefore(text, offset))![0];

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = treeOf(text);
  return root && findNodeAtLocation(root, path);
}

/** Adds a member after the last one, on its own line if that one has its own line. */
function addition(text: string, parent: Node, prefix: string, value: unknown): Edit {
  const last = parent.children?.at(-1);
  const outer = indentAt(text, parent.offset);
  const indent = last ? indentAt(text, last.offset) : `${outer}  `;
  const member = prefix + printJson(value, indent, prefix.length);
  if (!last) return between(parent.offset + 1, parent.offset + 1, `\n${indent}${member}\n${outer}`);
  const gap = lineBefore(text, last.offset).trim() ? ' ' : `\n${indent}`;
  return between(endOf(last), endOf(last), `,${gap}${member}`);
}

function removal(text: string, node: Node): Edit {
  const member = node.parent?.type === 'property' ? node.parent : node;
  const siblings = member.parent?.children ?? [];
  const before = siblings[siblings.indexOf(member) - 1];
  if (before && member === siblings.at(-1)) return between(endOf(before), endOf(member));
  // A comment after the comma belongs to the next member, so it is kept.
  const comma = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*,\s*/.exec(text.slice(endOf(member)))?.[0] ?? '';
  return between(member.offset, endOf(member) + comma.length);
}

/** Sets a member of an object, or adds one at the end of a list. Undefined removes it. */
export function setAt(text: string, path: JSONPath, value: unknown): string {
  const node = nodeAt(text, path);
  if (value === undefined) return node ? applyEdits(text, [removal(text, node)]) : text;
  if (node) {
    const content = printJson(value, indentAt(text, node.offset) || '  ', lineBefore(text, node.offset).trim().length);
    return applyEdits(text, [between(node.offset, endOf(node), content)]);
  }
  const [above, key] = [path.slice(0, -1), path.at(-1)];
  const parent = nodeAt(text, above);
  const isNamed = typeof key === 'string';
  if (parent?.type !== (isNamed ? 'object' : 'array')) return setAt(text, above, isNamed ? { [key]: value } : [value]);
  return applyEdits(text, [addition(text, parent, isNamed ? `${JSON.stringify(key)}: ` : '', value)]);
}

/** Moves a member of a list, as it is written, to another place in it. */
export function moveIn(text: string, path: JSONPath, from: number, to: number): string {
  const places = nodeAt(text, path)?.children ?? [];
  if (!places[from] || !places[to]) return text;
  const members = places.map((node) => text.slice(node.offset, endOf(node)));
  members.splice(to, 0, ...members.splice(from, 1));
  const edits = places.map((node, index) => between(node.offset, endOf(node), members[index]));
  return applyEdits(text, edits.slice(Math.min(from, to), Math.max(from, to) + 1));
}

/** Replaces the strings at these paths, all in one pass. */
export function replaceAll(text: string, paths: JSONPath[], value: string): string {
  const root = treeOf(text);
  const nodes = paths.flatMap((path) => (root && findNodeAtLocation(root, path)) ?? []);
  return applyEdits(
    text,
    nodes.map((node) => between(node.offset, endOf(node), JSON.stringify(value))),
  );
}
