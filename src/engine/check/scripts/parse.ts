// Parses a table's scripts: `checkScript` reports their syntax errors, and `readScripts` resolves their names.
import {
  getLineInfo,
  parse,
  tokTypes,
  type AnyNode,
  type Identifier,
  type Options,
  type Program,
  type Token,
} from 'acorn';
import { analyze } from 'eslint-scope';
import { messageOf, type Finding } from '../../../model/problem.ts';
import { listOf } from '../../../model/schema.ts';
import type { Row } from '../../../model/table.ts';
import { RESERVED_NAMES } from '../../scripts.ts';
import { scriptText } from '../../table/rows.ts';
import type { TableDraft } from '../draft.ts';

export type ScriptKind = 'expression' | 'action' | 'common';

/** A script as its author wrote it, and the JSON Pointer to it. */
interface ScriptSource {
  script: string | string[];
  path: string;
}

/** These are parsed in front of a script. "0," keeps an expression that starts with "{" from being read as a block. */
const PARSE_PREFIXES: Record<ScriptKind, string> = { expression: '0,', common: '', action: '' };

const parserOptions = (kind: ScriptKind, isPrivileged: boolean): Options => ({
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
function findingIn({ script, path }: ScriptSource, offset: number, message: string): Finding {
  const { line, column } = getLineInfo(listOf(script).join('\n'), offset);
  return {
    path: Array.isArray(script) ? `${path}/${elementAt(script, offset)}` : path,
    message: `line ${line}, column ${column + 1}: ${message}`,
  };
}

// The check also declares the reserved names in front of the common script, so that declaring one again is an error.
const CHECK_PREFIXES: Record<ScriptKind, string> = { ...PARSE_PREFIXES, common: `let ${RESERVED_NAMES.join()};` };

const ONE_EXPRESSION = 'write one expression, such as "item.fields.amount > 50"';

interface Fault {
  offset: number;
  message: string;
}

/** Finds `import` or `await` where they cannot be used. As the name of a property, either is harmless. */
function unsupportedWord(code: string, tokens: readonly Token[], isPrivileged: boolean): Fault | undefined {
  for (const [i, { start, end }] of tokens.entries()) {
    const word = code.slice(start, end);
    if ((word !== 'import' && (word !== 'await' || isPrivileged)) || tokens[i]?.type === tokTypes.template) continue;
    const before = tokens[i - 1]?.type;
    if (before === tokTypes.dot || before === tokTypes.questionDot || tokens[i + 1]?.type === tokTypes.colon) continue;
    const why = isPrivileged ? 'use require()' : 'restricted scripts wait for nothing and load no modules';
    return { offset: start, message: `"${word}" cannot be used; ${why}` };
  }
  return undefined;
}

function explain(reason: string, kind: ScriptKind, isAtEnd: boolean): string {
  const redeclared = /^Identifier '(.+)' has already been declared/.exec(reason)?.[1];
  if (kind === 'common' && redeclared && RESERVED_NAMES.includes(redeclared)) {
    return `"${redeclared}" is a name of Buckslip's own; choose another`;
  }
  if (reason.startsWith("'return' outside")) return '"return" is outside a function; remove it';
  if (isAtEnd) return 'the script ends too soon; complete it, or close its brackets';
  return `${reason}; ${kind === 'expression' ? ONE_EXPRESSION : 'correct the JavaScript there'}`;
}

function firstFault(code: string, kind: ScriptKind, isPrivileged: boolean): Fault | undefined {
  const tokens: Token[] = [];
  let program: Program;
  try {
    program = parse(code, { ...parserOptions(kind, isPrivileged), onToken: tokens });
  } catch (error) {
    if (!(error instanceof SyntaxError && 'pos' in error && typeof error.pos === 'number')) throw error;
    const offset = error.pos;
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
    const word = /^(?:await|import)\b/.exec(code.slice(offset))?.[0];
    if (word) tokens.push({ type: tokTypes.name, start: offset, end: offset + word.length });
    return (
      unsupportedWord(code, tokens, isPrivileged) ?? { offset, message: explain(reason, kind, offset >= code.length) }
    );
  }
  const second = kind === 'expression' ? program.body[1] : undefined;
  if (second) return { offset: second.start, message: `a second statement starts here; ${ONE_EXPRESSION}` };
  return unsupportedWord(code, tokens, isPrivileged);
}

/** A script must parse on its own, so it cannot close the function that the sandbox puts around it. */
export function checkScript(
  script: string | string[] | undefined,
  kind: ScriptKind,
  path: string,
  isPrivileged: boolean,
): Finding[] {
  const text = scriptText(script);
  if (text === undefined) return [];
  if (kind === 'expression' && !text.trim()) return [{ path, message: `is empty; remove it, or ${ONE_EXPRESSION}` }];
  const fault = firstFault(CHECK_PREFIXES[kind] + text, kind, isPrivileged);
  if (!fault) return [];
  const offset = Math.max(0, fault.offset - CHECK_PREFIXES[kind].length);
  return [findingIn({ script: script ?? '', path }, offset, fault.message)];
}

const ROW_SCRIPTS = { condition: 'expression', at: 'expression', action: 'action', compensate: 'action' } as const;

/** A script with its names resolved. */
export interface Script {
  program: Program;
  /** Each use of a name that the script does not declare. */
  free: Set<Identifier>;
  /** The names that it declares at its top level, each with its uses. */
  declared: Map<string, Identifier[]>;
  parentOf(node: AnyNode): AnyNode;
  finding(node: AnyNode, message: string): Finding;
}

/** Null: it does not parse, or is nested too deeply to follow. Undefined: there is none. */
export type MaybeScript = Script | null | undefined;

export interface TableScripts {
  common: MaybeScript;
  rows: Map<Row, Partial<Record<keyof typeof ROW_SCRIPTS, MaybeScript>>>;
}

const isNode = (value: unknown): value is AnyNode => typeof value === 'object' && value !== null && 'start' in value;

function parentsIn(program: Program): Map<AnyNode, AnyNode> {
  const parents = new Map<AnyNode, AnyNode>([[program, program]]);
  for (const node of parents.keys()) {
    for (const child of Object.values(node).flat()) if (isNode(child)) parents.set(child, node);
  }
  return parents;
}

function readScript(written: ScriptSource, kind: ScriptKind, isPrivileged: boolean): Script | null {
  const lead = PARSE_PREFIXES[kind];
  try {
    const program = parse(lead + listOf(written.script).join('\n'), {
      ...parserOptions(kind, isPrivileged),
      ranges: true,
    });
    // As in the sandbox, the script is the body of a function. The two libraries type the same tree differently.
    const options = { ecmaVersion: 2024, nodejsScope: true, impliedStrict: true, ignoreEval: true };
    const [outer, body] = analyze(program as Parameters<typeof analyze>[0], options).scopes;
    const uses = (references: { identifier: object }[] = []) => references.map((one) => one.identifier as Identifier);
    const parents = parentsIn(program);
    return {
      program,
      free: new Set(uses(outer?.through)),
      declared: new Map(body?.variables.map(({ name, references }) => [name, uses(references)])),
      parentOf: (node) => parents.get(node) ?? program,
      finding: (node, message) => findingIn(written, node.start - lead.length, message),
    };
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return null;
    throw error;
  }
}

export function readScripts(table: TableDraft, rows: readonly Row[]): TableScripts {
  const read = (script: ScriptSource['script'] | undefined, path: string, kind: ScriptKind) =>
    script === undefined ? undefined : readScript({ script, path }, kind, table.valid.mode === 'privileged');
  const scriptsOf = ({ index }: Row) =>
    Object.entries(ROW_SCRIPTS).map(([key, kind]) => {
      const script = table.rows[index]?.valid[key as keyof typeof ROW_SCRIPTS];
      return [key, read(script, `/rows/${index}/${key}`, kind)];
    });
  return {
    common: read(table.valid.script, '/script', 'common'),
    rows: new Map(rows.map((row) => [row, Object.fromEntries(scriptsOf(row))])),
  };
}

/** The key in `a.key`, `a['key']` or `{ key: … }`. Undefined if it is computed. */
export function keyOf(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

/** The properties that are read from a name, one from the other, and the whole expression that they make. */
export function chainFrom(script: Script, name: Identifier): { keys: [string | undefined, AnyNode][]; top: AnyNode } {
  const keys: [string | undefined, AnyNode][] = [];
  let top: AnyNode = name;
  for (;;) {
    const parent = script.parentOf(top);
    if (parent.type === 'MemberExpression' && parent.object === top) {
      keys.push([keyOf(parent.property, parent.computed), parent.property]);
    } else if (parent.type !== 'ChainExpression') return { keys, top };
    top = parent;
  }
}
