import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

export const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);

const FENCED = /^ *```(\w*)\n([^]*?)^ *```$/gm;

export const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');
export const proseOf = (page: string) => textOf(page).replace(FENCED, '');

export function blocksOf(page: string, language: string): { place: string; code: string }[] {
  const text = textOf(page);
  return [...text.matchAll(FENCED)]
    .filter((match) => match[1] === language)
    .map((match) => ({ place: `${page}:${text.slice(0, match.index).split('\n').length}`, code: match[2] }));
}
