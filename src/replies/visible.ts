import {
  addRules,
  type Appearance,
  appearanceOf,
  DEFAULT_APPEARANCE,
  isHidden,
  type StyleSheet,
} from './appearance.ts';
import { type Attributes, walkHtml } from './html-walk.ts';
import { type Line, withoutInvisibles } from './lines.ts';
import { regex } from './phrases.ts';

interface Context {
  appearance: Appearance;
  content: 'text' | 'preformatted' | 'style' | 'none';
  quoted: boolean;
  signature: boolean;
  /** The address of the link that this element is. */
  href?: string;
}

const BLOCKS = new Set(
  `address article aside blockquote body center dd div dl dt fieldset figure footer form h1 h2 h3 h4 h5 h6 header hr li
  main nav ol p pre section table tr ul`.split(/\s+/),
);
const MAX_LINK = 2000;
const NOT_TEXT = new Set('head script title template xml select iframe noembed noframes datalist'.split(' '));
/** Classes and ids of what holds a quote, other than a blockquote: Yahoo, Proton, Zimbra, Outlook for Mac. */
const QUOTE = /yahoo_quoted|protonmail_quote|__QUOTED_TEXT__|OLK_SRC_BODY_SECTION/;
/** Classes and ids of what comes before a quote: Outlook, Gmail, Thunderbird, Zimbra, Roundcube, Zoho, Spark. */
const QUOTE_HEADER = regex`divRplyFwdMsg|mail-editor-reference-message|gmail_attr|moz-cite-prefix|moz-forward|
  zwchr|reply-intro|zmail_extra|messageReplySection`;
const SIGNATURE =
  /(?:gmail|moz|mobile|composer|protonmail|ymail_android)[_-]signature|AppleMailSignature|_rc_sig|^ (?:x_)*signature /i;

/** The whole text that a person sees in an HTML body, and where its links lead. Quoted lines start with "> ". */
export function htmlToPlain(html: string): string {
  const lines: string[] = [];
  const take = ({ text, quoted }: Line) => {
    const plain = withoutInvisibles(text).trimEnd();
    if (plain || lines.at(-1)) lines.push(quoted && plain ? `> ${plain}` : plain);
  };
  visibleLines(html, take, { links: true });
  return lines.join('\n').trim();
}

/** Hands over each line of an HTML body as a person sees it. Says whether its markup could be followed. */
export function visibleLines(
  html: string,
  take: (line: Line) => void,
  { links = false } = {},
): { wellFormed: boolean } {
  const sheet: StyleSheet = new Map();
  const root: Context = { appearance: DEFAULT_APPEARANCE, content: 'text', quoted: false, signature: false };
  let line: Line = { text: '', quoted: false };
  let [spaced, strayQuoteEnd, quotesOpened, linkText] = [true, false, 0, ''];

  const breakLine = (quoted: boolean) => {
    line.quoted ||= quoted;
    take(line);
    [line, spaced] = [{ text: '', quoted: false }, true];
  };
  const endLine = () => {
    if (line.text || line.hidden || line.struck) breakLine(false);
  };
  const write = (text: string, { appearance, content, quoted, signature }: Context) => {
    const visible = !isHidden(appearance) && !appearance.struck;
    const addition = visible && spaced && content === 'text' && text.startsWith(' ') ? text.slice(1) : text;
    if (!addition || (!visible && !/\S/.test(addition))) return;
    if (quoted) line.quoted = true;
    if (visible && linkText.length < MAX_LINK) linkText += addition;
    if (signature && !line.text) line.signature = true;
    if (visible) [line.text, spaced] = [line.text + addition, addition.endsWith(' ')];
    else if (isHidden(appearance)) line.hidden = (line.hidden ?? '') + addition;
    else line.struck = true;
  };

  const { tooDeep } = walkHtml<Context>(html, root, {
    open(name, attributes, parent) {
      const names = attributes.size > 0 ? namesOf(attributes) : '';
      const context = contextOf(name, attributes, names, parent, sheet);
      if (name === 'blockquote') quotesOpened++;
      if (name === 'a' && links) [context.href, linkText] = [attributes.get('href')?.trim(), ''];
      if (context.content === 'none') return context;
      if (name === 'br' && !context.appearance.removed) breakLine(context.quoted);
      else if (BLOCKS.has(name)) endLine();
      else if (name === 'td' || name === 'th') write(' ', parent);
      else if (name === 'img') write(emojiOf(attributes), context);

      if (name === 'hr') take({ text: '', quoted: context.quoted });
      if (context.quoted && !parent.quoted) take({ text: '', quoted: true });
      if (!parent.quoted && QUOTE_HEADER.test(names)) {
        endLine();
        line.header = true;
      }
      return context;
    },
    close(name, context) {
      if (context.href && addsToText(context.href, linkText.trim())) write(` (${context.href})`, context);
      if (!BLOCKS.has(name)) return;
      endLine();
      if (name === 'blockquote' || name === 'table' || /^h\d/.test(name)) take({ text: '', quoted: context.quoted });
    },
    text(text, context) {
      if (context.content === 'style') addRules(sheet, text);
      else if (context.content === 'text') write(text.replace(/[ \t\r\n\f]{2,}|[\t\r\n\f]/g, ' '), context);
      else if (context.content === 'preformatted') {
        for (const [part] of text.matchAll(/\n|[^\r\n]+/g)) {
          if (part === '\n') breakLine(context.quoted);
          else write(part, context);
        }
      }
    },
    stray(name) {
      if (name === 'br' || name === 'p') endLine();
      strayQuoteEnd ||= name === 'blockquote';
    },
  });
  endLine();
  return { wellFormed: !tooDeep && !strayQuoteEnd && !endsMoreQuotes(html, quotesOpened) };
}

/** A link that shows its own address, or shows nothing, is left as it is. */
const addsToText = (href: string, text: string) =>
  /^(?:https?|mailto):\S+$/i.test(href) && text !== '' && bare(href) !== bare(text);

const bare = (address: string) => address.replace(/^(?:https?:\/\/|mailto:)|\/$/gi, '');

const namesOf = (attributes: Attributes) =>
  ['id', 'class', 'name', 'data-marker'].map((one) => ` ${attributes.get(one)?.slice(0, 200) ?? ''}`).join('');

function contextOf(name: string, attributes: Attributes, names: string, parent: Context, sheet: StyleSheet): Context {
  const style = attributes.get('style') ?? '';
  // Gmail's "indent" button makes a blockquote too.
  const isIndent = /^margin: ?0(?:px)? 0(?:px)? 0(?:px)? 40px; ?border: ?none/.test(style);
  let { content } = parent;
  if (name === 'style') content = 'style';
  else if (NOT_TEXT.has(name)) content = 'none';
  else if (content === 'text' && (name === 'pre' || /white-space: ?pre/.test(style))) content = 'preformatted';
  return {
    appearance: appearanceOf(name, attributes, sheet, parent.appearance),
    content,
    quoted: parent.quoted || (name === 'blockquote' && !isIndent) || QUOTE.test(names),
    signature: parent.signature || SIGNATURE.test(names),
  };
}

/** Some clients send an emoji as a picture. */
function emojiOf(attributes: Attributes): string {
  const alt = attributes.get('alt') ?? '';
  return alt.length < 12 && /^\p{Extended_Pictographic}/u.test(alt) ? alt : '';
}

/** Quoted markup that ends its quote early may hide the true end tag in a comment, so the source is searched. */
function endsMoreQuotes(html: string, opened: number): boolean {
  const endTag = /<\/blockquote/gi;
  let ended = 0;
  while (ended <= opened && endTag.test(html)) ended++;
  return ended > opened;
}
