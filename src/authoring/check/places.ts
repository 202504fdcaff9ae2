import { getLineInfo } from 'acorn';
import { parseTree } from 'jsonc-parser';
import type { Finding } from '../../model/problem.ts';
import { IN_SCRIPT, spanOf } from './spans.ts';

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
