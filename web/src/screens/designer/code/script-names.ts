export interface Name {
  label: string;
  /** Its type, or a function's parameters and result, as declared. */
  detail: string;
  info?: string;
  type: 'function' | 'property' | 'variable';
}

export interface Declarations {
  globals: Name[];
  /** The members of each interface. */
  types: Map<string, Name[]>;
}

const COMMENT = /^\s*\/\*\* (.*) \*\/$/;
const INTERFACE = /^ {2}interface (\w+)(?: extends (\w+))?/;
const MEMBER = /^(?: {4}(?:readonly )?|(declare) (?:const|function) )(\w+)\??(?:: |(?=\())(.*?);?$/;

/** Reads schemas/scripts.d.ts, which the formatter keeps to one declaration a line. */
export function readDeclarations(source: string): Declarations {
  const { globals, types }: Declarations = { globals: [], types: new Map() };
  let members: Name[] = [];
  let info: string | undefined;
  for (const line of source.split(/\r?\n/)) {
    const [, type, parent = ''] = INTERFACE.exec(line) ?? [];
    if (type) types.set(type, (members = [...(types.get(parent) ?? [])]));
    const [, isGlobal, label, declared = ''] = MEMBER.exec(line) ?? [];
    if (label) {
      const kind = declared.startsWith('(') ? 'function' : isGlobal ? 'variable' : 'property';
      const detail = declared.replace(/Buckslip\.|readonly /g, '').replace(/[({]$/, '$&…');
      (isGlobal ? globals : members).push({ label, detail, info, type: kind });
    }
    info = COMMENT.exec(line)?.[1];
  }
  return { globals, types };
}
