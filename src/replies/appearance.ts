import type { Attributes } from './html-walk.ts';
import { regex } from './phrases.ts';

type Rgb = readonly number[];
type Declarations = Map<string, string>;

/** How an element's text is drawn. A colour is null where it is not known. */
export interface Appearance {
  /** Neither it nor anything inside it is drawn. */
  removed: boolean;
  invisible: boolean;
  tiny: boolean;
  struck: boolean;
  colour: Rgb | null;
  background: Rgb | null;
}

/** Declarations by simple selector: `p`, `.note`, `p.note` or `#note`. */
export type StyleSheet = Map<string, Declarations>;

const [BLACK, WHITE] = [
  [0, 0, 0],
  [255, 255, 255],
];
export const DEFAULT_APPEARANCE: Appearance = {
  removed: false,
  invisible: false,
  tiny: false,
  struck: false,
  colour: BLACK,
  background: WHITE,
};

const MAX_STYLE = 4000;
const MAX_CLASSES = 8;
const MAX_RULES = 2000;
const PROPERTY = regex`^(?:display|visibility|opacity|color|background(?:-color|-image)?|font(?:-size)?|
  text-(?:decoration(?:-line)?|indent)|(?:max-)?(?:height|width)|overflow|mso-hide|left|top|margin-left)$`;
const PIXELS: Record<string, number> = { '': 1, px: 1, pt: 4 / 3, em: 16, rem: 16, '%': 0.16, in: 96, cm: 38, mm: 3.8 };
const NAMED_COLOURS = new Map(
  Object.entries({
    black: '#000',
    windowtext: '#000',
    white: '#fff',
    snow: '#fffafa',
    ivory: '#fffff0',
    whitesmoke: '#f5f5f5',
    ghostwhite: '#f8f8ff',
    red: '#f00',
    blue: '#00f',
    yellow: '#ff0',
    green: '#008000',
    gray: '#808080',
    grey: '#808080',
    silver: '#c0c0c0',
    navy: '#000080',
  }),
);

export function isHidden({ removed, invisible, tiny, colour, background }: Appearance): boolean {
  if (removed || invisible || tiny) return true;
  if (!colour || !background) return false;
  return colour[3] === 0 || [0, 1, 2].every((index) => Math.abs((colour[index] ?? 0) - (background[index] ?? 0)) < 16);
}

/** Adds the rules of a style element. Those under `@media` and the like hold only sometimes, and are left out. */
export function addRules(sheet: StyleSheet, css: string): void {
  let [depth, selectors, rules] = [0, '', 0];
  for (const [, text = '', brace] of withoutComments(css).matchAll(/([^{}]*)([{}]|$)/g)) {
    if (brace === '{' && depth++ === 0) selectors = text.slice(-MAX_STYLE);
    if (brace !== '}' || depth === 0 || --depth > 0) continue;
    if (++rules > MAX_RULES || sheet.size > MAX_RULES) return;
    const declarations = declarationsOf(text);
    for (const selector of selectors.toLowerCase().split(',')) {
      sheet.set(selector.trim(), new Map([...(sheet.get(selector.trim()) ?? []), ...declarations]));
    }
  }
}

export function appearanceOf(name: string, attributes: Attributes, sheet: StyleSheet, parent: Appearance): Appearance {
  const struck = name === 's' || name === 'strike' || name === 'del';
  if (attributes.size === 0 && !struck && !sheet.get(name)?.size) return parent;

  const style = cascade(name, attributes, sheet);
  const get = (property: string) => style.get(property) ?? '';
  const isBelow = (limit: number, ...properties: string[]) => properties.some((one) => pixels(get(one)) < limit);
  const size = pixels(get('font-size') || (/(?:^| )([\d.]{1,8}[a-z%]{1,3}|0)[ /]/.exec(get('font'))?.[1] ?? ''));
  const colour = get('color') || attributes.get('color');
  const background =
    get('background-color') || get('background') || get('background-image') || attributes.get('bgcolor');

  return {
    removed:
      parent.removed ||
      attributes.has('hidden') ||
      get('display') === 'none' ||
      get('mso-hide') === 'all' ||
      Number.parseFloat(get('opacity')) < 0.1 ||
      (get('overflow') === 'hidden' && isBelow(2, 'height', 'max-height', 'width', 'max-width')) ||
      isBelow(-500, 'left', 'top', 'text-indent', 'margin-left'),
    invisible: style.has('visibility') ? /hidden|collapse/.test(get('visibility')) : parent.invisible,
    tiny: Number.isNaN(size) ? parent.tiny : size < 3,
    struck:
      parent.struck || struck || `${get('text-decoration')}${get('text-decoration-line')}`.includes('line-through'),
    colour: !colour || /^(?:inherit|currentcolor|unset)/.test(colour) ? parent.colour : rgbOf(colour),
    background: backgroundOf(background, parent.background),
  };
}

function cascade(name: string, attributes: Attributes, sheet: StyleSheet): Declarations {
  const inline = declarationsOf(attributes.get('style') ?? '');
  if (sheet.size === 0) return inline;
  const classes = (attributes.get('class') ?? '').toLowerCase().split(' ', MAX_CLASSES);
  const id = attributes.get('id')?.toLowerCase() ?? '';
  const selectors = [name, ...classes.flatMap((one) => [`.${one}`, `${name}.${one}`]), `#${id}`];
  return new Map([...selectors.flatMap((selector) => [...(sheet.get(selector) ?? [])]), ...inline]);
}

function declarationsOf(style: string): Declarations {
  const declarations: Declarations = new Map();
  for (const declaration of withoutComments(style.slice(0, MAX_STYLE)).toLowerCase().split(';')) {
    const [property = '', value = ''] = declaration.split(/[:!]/, 2).map((part) => part.trim());
    if (PROPERTY.test(property)) declarations.set(property, value.slice(0, 100));
  }
  return declarations;
}

const withoutComments = (css: string) => css.replace(/\/\*[^]*?(?:\*\/|$)|<!--|-->/g, '');

function pixels(length: string): number {
  const [, number, unit = ''] = /^(-?[\d.]+)([a-z%]*)$/.exec(length) ?? [];
  return Number(number) * (PIXELS[unit] ?? 16);
}

function backgroundOf(value: string | undefined, behind: Rgb | null): Rgb | null {
  if (!value || /^(?:none|inherit|initial|unset)/.test(value)) return behind;
  const colour = rgbOf(value);
  return colour?.[3] === 0 ? behind : colour;
}

function rgbOf(value: string): Rgb | null {
  const name = value.slice(0, 100).trim().toLowerCase();
  if (name === 'transparent') return [0, 0, 0, 0];
  if (name.startsWith('rgb')) return name.match(/[\d.]+/g)?.map(Number) ?? null;
  const hex = /^#?([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/.exec(NAMED_COLOURS.get(name) ?? name)?.[1];
  const pairs = hex && (hex.length > 4 ? hex : hex.replace(/./g, '$&$&')).match(/../g);
  return pairs ? pairs.map((pair) => Number.parseInt(pair, 16)) : null;
}
