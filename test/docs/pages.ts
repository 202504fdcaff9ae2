import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

const manual = readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => `docs/${String(name)}`);
export const pages = [...readdirSync(ROOT), ...manual].filter((page) => page.endsWith('.md'));

const FENCED = /^ *```(\w*)\n([^]*?)^ *```$/gm;

export const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

/** With their anchors as GitHub makes them. */
export function headingsOf(page: string): { anchor: string; depth: number; index: number }[] {
  const blanked = textOf(page).replace(FENCED, (block) => ' '.repeat(block.length));
  return [...blanked.matchAll(/^(#+) (.+)$/gm)].map(({ 1: marks, 2: words, index }) => ({
    anchor: words
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
    depth: marks.length,
    index,
  }));
}

/** A place is a page, or with `#anchor` one of its sections. */
function partAt(place: string): { page: string; text: string; firstLine: number } {
  const [page, anchor] = place.split('#');
  const [text, headings] = [textOf(page), headingsOf(page)];
  const start = anchor ? headings.find((heading) => heading.anchor === anchor) : headings[0];
  if (!start) throw new Error(`There is no section ${place}.`);
  const end = headings.find(({ index, depth }) => index > start.index && depth <= start.depth);
  return { page, text: text.slice(start.index, end?.index), firstLine: text.slice(0, start.index).split('\n').length };
}

export const proseOf = (place: string) => partAt(place).text.replace(FENCED, '');

export function blocksOf(place: string, language: string): { place: string; code: string }[] {
  const { page, text, firstLine } = partAt(place);
  const lineAt = (index: number) => firstLine + text.slice(0, index).split('\n').length - 1;
  return [...text.matchAll(FENCED)]
    .filter((match) => match[1] === language)
    .map((match) => ({ place: `${page}:${lineAt(match.index)}`, code: match[2] }));
}

/** A line of an example may end in the value that it gives, or the error. */
const CLAIM = /^(?<code>.*); \/\/ (?:→ (?<value>.*)|error: (?<error>.*))$/;

export const claimsOf = (page: string) =>
  blocksOf(page, 'js').map(({ place, code }) => ({
    place,
    lines: code
      .trim()
      .split('\n')
      .map((line) => CLAIM.exec(line)?.groups ?? { code: line }),
  }));

/** Runs the lines of an example as an action, by `play`, which gives the audit entry. */
export async function checkClaims(lines: any[], play: (action: string[]) => Promise<any>) {
  const sound = lines.filter(({ error }) => !error);
  const action = sound.map(({ code, value }) => (value ? `audit('value', [${code}]);` : code));
  const { result, reason, notes = [] } = await play(action);
  expect({ result, reason }).toEqual({ result: 'applied' });
  expect(notes.filter(({ text }) => text === 'value').map(({ data }) => data[0])).toEqual(
    sound.filter(({ value }) => value).map(({ value }) => JSON.parse(value)),
  );

  for (const { code, error } of lines.filter((line) => line.error)) {
    expect((await play([...action, code])).reason).toContain(error);
  }
}
