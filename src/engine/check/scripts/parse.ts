import { parse, type AnyNode, type Identifier, type Program } from 'acorn';
import { analyze } from 'eslint-scope';
import type { Finding } from '../../../model/problem.ts';
import { listOf } from '../../../model/schema.ts';
import type { Row } from '../../../model/table.ts';
import type { TableDraft } from '../draft.ts';
import { findingIn, PARSE_PREFIXES, parserOptions, type ScriptKind, type ScriptSource } from './syntax.ts';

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
