import { unescape } from 'node:querystring';
import { walkHtml, type Attributes } from '../replies/html-walk.ts';
import { escapeHtml } from '../runtime/characters.ts';
import { pictureOf } from './formats.ts';

const words = (list: string) => new Set(list.split(' '));

const KEPT = words(
  'a b big blockquote br caption center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i ins li ol p pre s small ' +
    'span strike strong sub sup table tbody td tfoot th thead tr tt u ul',
);
const BLOCKS = words('address article aside figcaption figure footer header main nav section');
/** These are removed with their content. Any other element that is not kept loses only its tags. */
const DROPPED = words('head iframe noembed noframes script style svg template title xml');
const ATTRIBUTES = words('align bgcolor border cellpadding cellspacing color colspan dir rowspan size start valign');
const STYLES = words(
  'background background-color border border-bottom border-left border-right border-top color font-size font-style ' +
    'font-weight margin-bottom margin-left margin-top padding text-align text-decoration',
);
/** Allows words, numbers and colours, and nothing that could be a URL. */
const PLAIN_VALUE = /^(?:[\w#%. -]|\([\d,.% ]*\)){1,100}$/;
/** A limit for the whole page, since a small message can show one large picture many times. */
const MAX_PICTURE_BYTES = 50 * 2 ** 20;

/** The width of the page's text, in CSS pixels, and a height that fits below the headers. */
const PAGE_SIZE = { width: 640, height: 860 };

/** An `img` element that embeds the picture, at the requested size or as near to it as fits the page. */
export function pictureElement(bytes: Buffer, wanted: { width?: number; height?: number } = {}): string | undefined {
  const picture = pictureOf(bytes);
  if (!picture?.width || !picture.height) return undefined;
  const ratio = picture.width / picture.height;
  const width = wanted.width || (wanted.height ? wanted.height * ratio : picture.width);
  const height = wanted.height || width / ratio;
  const scale = Math.min(1, PAGE_SIZE.width / width, PAGE_SIZE.height / height);
  const size = `width="${Math.ceil(width * scale)}" height="${Math.ceil(height * scale)}"`;
  return `<img ${size} src="data:image/${picture.type};base64,${bytes.toString('base64')}">`;
}

function stylesOf(attributes: Attributes): Map<string, string> {
  const declarations = (attributes.get('style') ?? '').toLowerCase().replaceAll('!important', '').split(';');
  return new Map(
    declarations.map((one) => one.split(':').map((part) => part.trim())).map(([key = '', value = '']) => [key, value]),
  );
}

const pixels = (value = ''): number | undefined => (/^\d{1,5}(px)?$/.test(value) ? parseInt(value) : undefined);

function startTag(name: string, attributes: Attributes, styles: Map<string, string>): string {
  const kept = [...attributes].filter(([key, value]) => ATTRIBUTES.has(key) && PLAIN_VALUE.test(value));
  const style = [...styles].filter(
    ([key, value]) => STYLES.has(key) && PLAIN_VALUE.test(value) && !value.includes('url'),
  );
  if (style.length) kept.push(['style', style.map((pair) => pair.join(':')).join(';')]);
  const [href = '', width = styles.get('width') ?? ''] = [attributes.get('href'), attributes.get('width')];
  if (name === 'a' && /^(https?|mailto):/i.test(href)) kept.push(['href', href]);
  // What is wider than the page would be cut off.
  if ((pixels(width) ?? 0) > PAGE_SIZE.width) kept.push(['width', '100%']);
  else if (pixels(width) || /^(\d\d?|100)%$/.test(width)) kept.push(['width', width]);
  return `<${name}${kept.map(([key, value]) => ` ${key}="${escapeHtml(value)}"`).join('')}>`;
}

/**
 * Rebuilds untrusted HTML from a short list of elements and attributes, so that nothing in it can load or run. `inline`
 * returns the message part that a `cid:` URL names (RFC 2392).
 */
export function inertHtml(html: string, inline: (contentId: string) => Buffer | undefined): string {
  const pieces: string[] = [];
  let bytesLeft = MAX_PICTURE_BYTES;

  function picture(attributes: Attributes, styles: Map<string, string>): string {
    const source = attributes.get('src')?.trim() ?? '';
    const isData = /^data:[^,]{0,100};base64,/i.test(source);
    const own = isData ? Buffer.from(source.slice(source.indexOf(',') + 1), 'base64') : undefined;
    const bytes = /^cid:/i.test(source) ? inline(unescape(source.slice(4))) : own;
    const [width, height] = ['width', 'height'].map((key) => pixels(styles.get(key)) ?? pixels(attributes.get(key)));
    const element = bytes && (bytesLeft -= bytes.length) >= 0 ? pictureElement(bytes, { width, height }) : undefined;
    const description = attributes.get('alt')?.trim();
    return element ?? (description ? `[${escapeHtml(description)}]` : '');
  }

  walkHtml<{ hidden: boolean; end: string }>(
    html,
    { hidden: false, end: '' },
    {
      open(name, attributes, parent) {
        const styles = stylesOf(attributes);
        const hidden = parent.hidden || DROPPED.has(name) || styles.get('display') === 'none';
        const tag = KEPT.has(name) ? name : BLOCKS.has(name) ? 'div' : undefined;
        if (!hidden && name === 'img') pieces.push(picture(attributes, styles));
        if (hidden || !tag) return { hidden, end: '' };
        pieces.push(startTag(tag, attributes, styles));
        return { hidden, end: `</${tag}>` };
      },
      close: (_name, { end }) => void pieces.push(end),
      text: (text, { hidden }) => void pieces.push(hidden ? '' : escapeHtml(text)),
      stray() {},
    },
  );
  return pieces.join('');
}
