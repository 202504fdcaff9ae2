import { getLineInfo, type Options } from 'acorn';
import type { Finding } from '../../../model/problem.ts';
import { listOf } from '../../../model/schema.ts';

export type ScriptKind = 'expression' | 'action' | 'common';

/** A script as its author wrote it, and the JSON Pointer to it. */
export interface Written {
  script: string | string[];
  path: string;
}

/** Parsed in front of a script. It makes an expression continue one, so that "{" opens no block. */
export const LEADS: Record<ScriptKind, string> = { expression: '0,', common: '', action: '' };

export const parserOptions = (kind: ScriptKind, isPrivileged: boolean): Options => ({
  // The newest edition that the sandbox runs in full.
  ecmaVersion: 2024,
  strict: true,
  allowHashBang: false,
  allowReturnOutsideFunction: kind === 'action',
  allowAwaitOutsideFunction: isPrivileged,
});

function elementAt(lines: readonly string[], offset: number): number {
  let end = -1;
  return lines.findIndex((line) => (end += line.length + 1) >= offset);
}

/** The line and column count from 1, within the whole script. */
export function findingIn({ script, path }: Written, offset: number, message: string): Finding {
  const { line, column } = getLineInfo(listOf(script).join('\n'), offset);
  return {
    path: Array.isArray(script) ? `${path}/${elementAt(script, offset)}` : path,
    message: `line ${line}, column ${column + 1}: ${message}`,
  };
}
