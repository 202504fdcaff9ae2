import { parseTree, type Node } from 'jsonc-parser';
import type { Finding } from '../model/problem.ts';

const IN_SCRIPT = /^line (\d+), column (\d+): /;
/** The line breaks that JavaScript counts. */
const LINE_BREAK = /\r\n?|[\n\u2028\u2029]/g;

function childOf({ type, children }: Node, step: string): Node | undefined {
  const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
  return type === 'array' ? children?.[Number(key)] : children?.find((one) => one.children?.[0]?.value === key);
}

/** Follows a JSON Pointer as far as it exists. A member of an object includes both its key and its value. */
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

/** Turns a line and column in a script into an offset in the file, where one character may be written as an escape. */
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

/** The range of a table's text that a finding is about, and its message without the leading line and column. */
export function spanOf(text: string, root: Node, { path, message }: Finding) {
  const node = nodeAt(root, path);
  const [lead, line, column] = IN_SCRIPT.exec(message) ?? [];
  if (!lead) return { offset: node.offset, length: node.length, message };
  const offset = offsetInScript(text, valueOf(node), Number(line), Number(column));
  return { offset, length: Math.max(0, node.offset + node.length - offset), message: message.slice(lead.length) };
}

/** A finding with its place in a file. Lines and columns count from 1. */
export interface LocatedFinding extends Finding {
  file: string;
  line: number;
  column: number;
}

/** The text of a table, and the name of the script file whose lines were inlined as its `script`. */
interface TableFiles {
  file: string;
  text: string;
  scriptFile?: string;
}

/** Returns a function that gives a finding its file, line and column. The text must be valid JSON. */
export function findingLocator({ file, text, scriptFile }: TableFiles): (finding: Finding) => LocatedFinding {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) throw new RangeError(`${file} holds no JSON.`);
  return (finding) => {
    const { path } = finding;
    const { offset, message } = spanOf(text, root, finding);
    if (scriptFile && path.split('/')[1] === 'script') {
      const [, line = 1, column = 1] = IN_SCRIPT.exec(finding.message) ?? [];
      return { file: scriptFile, line: Number(line), column: Number(column), path: '', message };
    }
    const lines = text.slice(0, offset).split(LINE_BREAK);
    return { file, line: lines.length, column: lines.at(-1)!.length + 1, path, message };
  };
}
