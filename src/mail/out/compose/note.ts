import { Parser } from 'htmlparser2';
import { escapeHtml, legible } from '../../../runtime/characters.ts';

const KEPT = /^(p|div|span|b|strong|i|em|u|s|del|small|sub|sup|code|pre|h[1-6]|[uod]l|li|d[dt]|table|t[rhd]|[bh]r)$/;
const TABLE_PART = /^(table|t[rhd])$/;
const MAX_DEPTH = 100;
const VOID = /^[bh]r$/;
const UNSEEN = /^(title|style|script|template)$/;
const PROPERTY =
  /^(color|background(-color)?|font(-\w+)?|text-(align|decoration)|(padding|border)(-\w+)*|line-height)$/;
const VALUE = /^(?:[\w\s#%.,'-]|rgba?\([\d\s.,%]*\))+$/;

/**
 * Makes the author's HTML safe to put inside ours. A script may have put the submitter's text into it unescaped, and a
 * style sheet or an open comment could hide what is covered. So the result keeps its formatting, closes what it opens,
 * and neither links to nor loads anything: a link's address and an image's description become text.
 */
export function containedHtml(source: string): string {
  const html: string[] = [];
  const links: { href: string; from: number }[] = [];
  let unseen = 0;
  let tables = 0;
  let depth = 0;
  // A browser would let a stray cell, or a table misplaced in another, end the cell that the note stands in.
  const isKept = (name: string): boolean => KEPT.test(name) && (!TABLE_PART.test(name) || tables === 1);
  const write = (text: string): void => {
    if (unseen === 0) html.push(escapeHtml(legible(text)));
  };
  const parser: Parser = new Parser({
    // The parser's time grows with the square of the depth, so such a note is shown as its source.
    onopentagname() {
      if (++depth > MAX_DEPTH) parser.pause();
    },
    onopentag(name, attributes) {
      if (name === 'table') tables++;
      if (UNSEEN.test(name)) unseen++;
      else if (isKept(name)) html.push(`<${name}${keptAttributes(attributes)}>`);
      else if (name === 'a') links.push({ href: attributes.href ?? '', from: html.length });
      else if (name === 'img') write(attributes.alt ?? '');
    },
    onclosetag(name) {
      depth--;
      if (UNSEEN.test(name)) unseen--;
      else if (isKept(name) && !VOID.test(name)) html.push(`</${name}>`);
      else if (TABLE_PART.test(name)) write(' ');
      if (name === 'table') tables--;
      const link = name === 'a' && links.pop();
      if (link && /^https?:/i.test(link.href) && !/^https?:/i.test(html[link.from] ?? '')) write(` (${link.href})`);
    },
    ontext: write,
  });
  parser.end(source);
  return depth > 0 ? escapeHtml(legible(source)) : html.join('');
}

function keptAttributes({ style = '', colspan, rowspan }: Record<string, string>): string {
  const declarations = style.split(';').filter((declaration) => {
    const [property = '', ...value] = declaration.split(':');
    return PROPERTY.test(property.trim().toLowerCase()) && VALUE.test(value.join(':'));
  });
  return Object.entries({ style: declarations.join(';'), colspan, rowspan })
    .map(([name, value]) => (value ? ` ${name}="${escapeHtml(value)}"` : ''))
    .join('');
}
