import { MAX_OWN_WORDS, type OwnWords } from '../../../model/message.ts';
import { withoutFraming } from './framing.ts';
import { footerLength, isPostscript } from './notices.ts';
import { type Line, Page, pageOfText } from './page.ts';
import { withoutPgpArmour } from './pgp.ts';
import { type Layout, layoutOf, type Passage } from './quotes.ts';
import { belowRequest, quotesRequest } from './request-end.ts';
import type { Sender } from './signature.ts';
import { visibleLines } from './visible.ts';
import { pattern } from './wording.ts';

const DOUBTS = {
  tooLong: 'The reply is too long to be read in full.',
  struck: 'The reply has text that is struck out or hidden.',
  mixed: 'The reply has text that cannot be told apart from the quoted mail.',
  belowQuote: 'The reply has text below the quoted mail, which may qualify its answer.',
  partsDiffer: 'The plain and the formatted version of the reply differ.',
};

/** One version of the body, plain or HTML. */
interface Part extends Layout {
  /** What stands below an unmarked quote, if its end is known. */
  afterword: Line[] | null;
  /** What is wrong with the part as a whole. */
  doubt: string | null;
  /** The places whose text is surely the sender's, even if no other part bears it out. */
  trusted: readonly Passage['place'][];
}

const ANYWHERE = ['above', 'between', 'below'] as const;
/** What a client writes into the plain part for a link or a picture. */
const LINK_OR_PICTURE = new RegExp(
  pattern`<(?:https?|mailto|tel):[^\s<>]{1,2000}>|\[(?:cid|image|https?|mailto):[^\]]{0,500}\]|
    \[[^\]]{0,200}(?:logo|icon|automatically generated|\.png|\.jpe?g|\.gif)[^\]]{0,60}\]`,
  'gi',
);

/** What the sender typed, apart from quotes, banners, greeting and signature. */
export function ownWords(body: { text: string | null; html: string | null }, sender: Sender): OwnWords {
  const plain = partOf(pageOfText(body.text ?? ''), ANYWHERE);
  if (!body.html) return wordsOf(plain, sender);
  const html = htmlPart(body.html);
  if (isPlaceholder(plain)) return wordsOf(html, sender);

  // The HTML is what the person saw, and the plain part bears out where its quotes end.
  if (lettersOf(unquotedText(plain)) === lettersOf(unquotedText(html))) {
    const seen = wordsOf({ ...html, trusted: ANYWHERE }, sender);
    return { ...seen, doubt: seen.doubt ?? wordsOf(plain, sender).doubt };
  }
  return reconciled(wordsOf(plain, sender), wordsOf(html, sender));
}

function partOf({ lines, overflowed }: Page, trusted: Part['trusted']): Part {
  const bare = lines.map((line) =>
    line.quoted ? line : { ...line, text: line.text.replace(LINK_OR_PICTURE, '').trim() },
  );
  const layout = layoutOf(withoutPgpArmour(bare));
  const { unmarkedQuote } = layout;
  // A submitter must not be able to push a remark out of sight by making the request long.
  const isCut = overflowed && (unmarkedQuote.length === 0 || quotesRequest(unmarkedQuote));
  return { ...layout, afterword: belowRequest(unmarkedQuote), trusted, doubt: isCut ? DOUBTS.tooLong : null };
}

function htmlPart(html: string): Part {
  const page = new Page();
  const { sound } = visibleLines(html, (line) => page.add(line));
  // Quoted markup can end its blockquote and start another, which looks just like an answer between two quotes.
  return sound ? partOf(page, ['above', 'below']) : { ...partOf(page, ['above']), doubt: DOUBTS.mixed };
}

const unquotedText = ({ passages }: Part) => passages.flatMap(({ lines }) => lines.map(({ text }) => text)).join('');

const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}\p{Extended_Pictographic}?]+/gu, '').toLowerCase();

/** A plain part that is empty, or only says that the message is in HTML. */
function isPlaceholder(part: Part): boolean {
  const text = unquotedText(part);
  return (
    part.passages.length === 1 &&
    part.unmarkedQuote.length === 0 &&
    (!text || (text.length < 200 && /\bHTML\b/.test(text)))
  );
}

function wordsOf(part: Part, sender: Sender): OwnWords {
  const paragraphs: string[] = [];
  const margin: string[] = [];
  let greeting = '';
  let doubt = !part.afterword && endsInAfterthought(part.unmarkedQuote) ? DOUBTS.mixed : null;

  for (const { place, lines } of part.passages) {
    const sorted = withoutFraming(lines, sender, paragraphs.length === 0);
    const words = sorted.words.join('\n').trim();
    margin.push(...sorted.margin, ...lines.map(({ hidden }) => hidden?.slice(0, MAX_OWN_WORDS) ?? ''));
    if (lines.some(isAltered)) doubt = DOUBTS.struck;
    if (place === 'above') greeting = sorted.greeting;
    if (!words) continue;
    if (part.trusted.includes(place)) paragraphs.push(words);
    else if (place === 'spill') margin.push(words);
    else doubt = DOUBTS.mixed;
  }

  // If the true end of the request was cut off, these are the submitter's words. So they can only stop an approval.
  const afterword = withoutFraming(part.afterword ?? [], sender, false);
  margin.push(...afterword.margin);
  if (afterword.words.length > 0) doubt = DOUBTS.belowQuote;

  // With nothing after it, a greeting is the message, and "Morning" may be a choice.
  const [text, aside] = [paragraphs.join('\n\n') || greeting || buttonLine(part), margin.filter(Boolean).join('\n')];
  if (Math.max(text.length, aside.length) > MAX_OWN_WORDS) doubt = DOUBTS.tooLong;
  return { text: cut(text), margin: cut(aside), doubt: part.doubt ?? doubt };
}

/** A button writes its choice on the first line and quotes nothing. The choice may look like a label or a name. */
function buttonLine({ passages: [only, ...others], unmarkedQuote }: Part): string {
  const first = others.length + unmarkedQuote.length === 0 ? only?.lines.find(({ text }) => text) : undefined;
  return first && !first.signature ? first.text : '';
}

const cut = (text: string) => text.slice(0, MAX_OWN_WORDS).toWellFormed();

const isAltered = ({ struck, hidden, text }: Line) =>
  struck === true || (text !== '' && /\p{L}{2}/u.test(hidden ?? ''));

/** Whether the last paragraph of an unmarked quote, footers aside, opens like a remark that was typed below it. */
function endsInAfterthought(quote: readonly Line[]): boolean {
  const opensParagraph = (line: Line, index: number) =>
    /\p{L}/u.test(line.text) && !/\p{L}/u.test(quote[index - 1]?.text ?? '');
  const last = quote.findLast((line, index) => opensParagraph(line, index) && footerLength(quote, index, false) === 0);
  return last !== undefined && isPostscript(last.text);
}

/** The words of two parts that differ, if only in their signatures. */
function reconciled(plain: OwnWords, html: OwnWords): OwnWords {
  const [plainLetters, htmlLetters] = [lettersOf(plain.text), lettersOf(html.text)];
  const margin = cut([html.margin, plain.margin].filter(Boolean).join('\n'));
  if (plainLetters === htmlLetters) return { text: html.text, margin, doubt: html.doubt ?? plain.doubt };
  // What only the HTML has at its end may have broken out of the quote.
  const text = htmlLetters.startsWith(plainLetters) ? plain.text : html.text;
  return { text, margin, doubt: html.doubt ?? DOUBTS.partsDiffer };
}
