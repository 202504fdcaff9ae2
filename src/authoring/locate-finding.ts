import { getLineInfo } from 'acorn';
import { parseTree, type Node } from 'jsonc-parser';
import type { Finding } from '../model/problem.ts';

export const IN_SCRIPT = /^line (\d+), column (\d+): /;
/** As JavaScript counts lines. */
const LINE_BREAK = /\r\n?|[\n\u2028\u2029]/g;

function childOf({ type, children }: Node, step: string): Node | undefined {
  const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
  return type === 'array' ? children?.[Number(key)] : children?.find((one) => one.children?.[0]?.value === key);
}

/** As much of a JSON Pointer as there is. For a member of an object, that is its key and value together. */
function nodeAt(root: Node, pointer: string): Node {
  let node = root;
  for (const step of pointer.split('/').slice(1)) {
    const child = childOf(valueOf(node), step);
    if (!child) break;
    node = child;
  }
  return node;
}

const valueOf = (node: Node): Node => (node.type === 'property' && node.children?.[1]) || node;

/** Where a line and column of a script lie in the file. Each escape there stands for one character. */
function offsetInScript(text: string, literal: Node, line: number, column: number): number {
  const before =
    literal.parent?.type === 'array' ? literal.parent.children?.filter((one) => one.offset < literal.offset) : [];
  const linesBefore = (before ?? []).reduce((sum, one) => sum + String(one.value).split(LINE_BREAK).length, 0);
  const lineBreak = [...String(literal.value).matchAll(LINE_BREAK)][line - linesBefore - 2];
  const index = (lineBreak ? lineBreak.index + lineBreak[0].length : 0) + column - 1;
  let offset = literal.offset + 1;
  for (let i = 0; i < index; i++) offset += text[offset] !== '\\' ? 1 : text[offset + 1] === 'u' ? 6 : 2;
  return offset;
}

/** The part of a table's text that a finding is about, and its message without the place in a script. */
export function spanOf(text: string, root: Node, { path, message }: Finding) {
  const node = nodeAt(root, path);
  const [lead, line, column] = IN_SCRIPT.exec(message) ?? [];
  if (!lead) return { offset: node.offset, length: node.length, message };
  const offset = offsetInScript(text, valueOf(node), Number(line), Number(column));
  return { offset, length: Math.max(0, node.offset + node.length - offset), message: message.slice(lead.length) };
}

/** A finding with its place in a file. Lines and columns count from 1. */
export interface Placed extends Finding {
  file: string;
  line: number;
  column: number;
}

/** The text of a table, and the name of the script file whose lines were inlined as its `script`. */
export interface TableFiles {
  file: string;
  text: string;
  scriptFile?: string;
}

/** Makes the function that says where in its files a table's finding lies. The text must parse. */
export function placerOf({ file, text, scriptFile }: TableFiles): (finding: Finding) => Placed {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) throw new RangeError(`${file} holds no JSON.`);
  return (finding) => {
    const { path } = finding;
    const { offset, message } = spanOf(text, root, finding);
    if (scriptFile && path.split('/')[1] === 'script') {
      const [, line = 1, column = 1] = IN_SCRIPT.exec(finding.message) ?? [];
      return { file: scriptFile, line: Number(line), column: Number(column), path: '', message };
    }
    const place = getLineInfo(text, offset);
    return { file, line: place.line, column: place.column + 1, path, message };
  };
}
