import { objectOf, scriptOf, textOf, type Outline } from '../draft/outline.ts';
import type { Declarations, Name } from './script-names.ts';

const WORD = /[\w$]*$/;
/** `item.fields.` or `user(x)?.` */
const CHAIN = /(?:[\w$]+(?:\([^()]*\))?\??\.)+$/;
/** Matches the start of a key in the object that is passed to a function. */
const OPTION = /([\w$]+)\(\s*\{(?:(?:[^{}]|\{[^{}]*\})*,)?\s*$/;
const DECLARED = /^(?:async )?(function|const|let|var) ([\w$]+)/gm;
/** No completion needs to look further back. */
const MAX_BEFORE = 1000;

const fieldNames = ({ fields }: Outline): Name[] =>
  Object.entries(fields).map(([label, given]) => {
    const { type, title, description } = objectOf(given);
    return { label, detail: textOf(type) ?? '', info: textOf(description) ?? textOf(title), type: 'property' };
  });

const commonNames = ({ table }: Outline): Name[] =>
  Array.from((scriptOf(table.script) ?? '').matchAll(DECLARED), ([, kind, label = '']) => ({
    label,
    detail: 'common script',
    type: kind === 'function' ? 'function' : 'variable',
  }));

/** The names that could complete the end of `script`, and the part that has been typed so far. */
export function namesAfter(script: string, { globals, types }: Declarations, outline: Outline) {
  const typed = WORD.exec(script.slice(-MAX_BEFORE))![0];
  const before = script.slice(-MAX_BEFORE, -typed.length || undefined);
  const detailOf = (names: Name[], name?: string) => names.find(({ label }) => label === name)?.detail ?? '';

  function membersOf(names: Name[], name: string): Name[] {
    const type = /(?:^|\): )(?:Readonly<)?(\w+)>?(?: \| null)?$/.exec(detailOf(names, name))?.[1] ?? '';
    return type === 'Fields' && name === 'fields' ? fieldNames(outline) : (types.get(type) ?? []);
  }

  if (before.endsWith('.')) {
    const chain = (CHAIN.exec(before)?.[0] ?? '').replace(/\([^()]*\)/g, '').match(/[\w$]+/g) ?? [''];
    return { typed, names: chain.reduce(membersOf, globals) };
  }
  const options = /^\(options: (\w+)\)/.exec(detailOf(globals, OPTION.exec(before)?.[1]))?.[1];
  if (options) return { typed, names: types.get(options) ?? [] };
  const isPrivileged = outline.table.mode === 'privileged';
  const given = globals.filter(({ info }) => isPrivileged || !info?.startsWith('Privileged mode only'));
  return { typed, names: [...given, ...commonNames(outline)] };
}
