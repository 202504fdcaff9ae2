import { MAX_OWN_WORDS } from '../model/message.ts';
import { type Line, LineCollector, collectLines, withoutPgpArmour } from './lines.ts';
import { lettersOf, regex, tokenize } from './phrases.ts';
import { belowRequest, layoutOf, type Passage, quotesRequest } from './quotes.ts';
import { visibleLines } from './visible.ts';
import { longest } from './vocabulary.ts';

/** Every line of a message that is outside its quotes. */
export interface Typed<Body = { text: string }> {
  /** Only a passage `above`, `between` or `below` the quotes is surely the sender's. A `hidden` one is not drawn. */
  passages: ({ place: Passage['place'] | 'hidden' } & Body)[];
  hasQuote: boolean;
  /** Why it cannot be relied on for more than a rejection. */
  doubt: string | null;
  /** Why it makes no choice at all: the message could not be read whole. */
  flaw?: string;
}

const DOUBTS = {
  tooLong: 'The reply is too long to be read in full.',
  struck: 'The reply has text that is struck out or hidden.',
  mixed: 'The reply has text that cannot be told apart from the quoted mail.',
  partsDiffer: 'The plain and the formatted version of the reply differ.',
};

/** What a client writes into the plain part for a link or a picture. None has spaces, so it hides no remark. */
const LINK_OR_PICTURE = new RegExp(
  regex`<(?:https?|mailto|tel):[^\s<>]{1,2000}>|\[(?:cid|https?|mailto):[^\s\]]{0,500}\]|
    \[(?:image: )?[^\s\]]{1,200}\.(?:png|jpe?g|gif)\]`,
  'gi',
);

/** One version of the body, plain or HTML. */
type Part = Typed<{ lines: string[] }>;

function partOf({ lines, overflowed }: LineCollector): Part {
  const bare = lines.map((line) =>
    line.quoted ? line : { ...line, text: line.text.replace(LINK_OR_PICTURE, '').trim() },
  );
  const { passages, unmarkedQuote } = layoutOf(withoutPgpArmour(bare));
  const hasQuote = passages.length > 1 || unmarkedQuote.length > 0;
  // If the true end of the request was cut off, what follows is the submitter's. So it can stop an answer, but not give one.
  passages.push({ place: 'unsure', lines: belowRequest(unmarkedQuote) ?? postscriptIn(unmarkedQuote) });
  const all = passages.flatMap((passage) => passage.lines);
  // A submitter must not be able to push a remark out of sight by making the request long.
  const isCut = overflowed && (unmarkedQuote.length === 0 || quotesRequest(unmarkedQuote));
  return {
    passages: [
      ...passages.map(({ place, lines: own }) => ({ place, lines: textsOf(own) })),
      { place: 'hidden' as const, lines: all.flatMap(({ hidden }) => hidden?.trim() ?? []) },
    ].filter((passage) => passage.lines.some(Boolean)),
    hasQuote,
    doubt: isCut ? DOUBTS.tooLong : all.some(isAltered) ? DOUBTS.struck : null,
  };
}

/** Where markup says that a signature begins, this puts the line that says so in plain text. */
function textsOf(lines: Line[]): string[] {
  const start = lines.findIndex(({ signature, text }) => signature && text);
  const texts = lines.map(({ text }) => text);
  return start < 0 || texts.includes('--') ? texts : texts.toSpliced(start, 0, '--');
}

const isAltered = ({ struck, hidden, text }: Line) =>
  struck === true || (text !== '' && /\p{L}{2}/u.test(hidden ?? ''));

/** Nothing shows where an unmarked quote of other mail ends, but a postscript in its last paragraphs may be the sender's. */
function postscriptIn(quote: readonly Line[]): Line[] {
  const openings = quote.flatMap(({ text }, index) => (text && !quote[index - 1]?.text ? index : []));
  const isPostscript = (index: number) => longest('postscript', tokenize(quote[index]!.text.slice(0, 40)), 0) > 0;
  const start = openings.slice(1).slice(-2).find(isPostscript);
  return start === undefined ? [] : quote.slice(start).filter(({ quoted }) => !quoted);
}

const isSure = ({ place }: Part['passages'][number]) => place === 'above' || place === 'between' || place === 'below';

const sureLines = ({ passages }: Part) => passages.filter(isSure).flatMap(({ lines }) => lines);

/** Returns a function that says whether the lines contain a text. Each search starts where the last match ended. */
function finderIn(lines: string[]): (text: string) => boolean {
  const letters = lines.map(lettersOf).join('');
  let cursor = 0;
  return (text) => {
    const wanted = lettersOf(text);
    // Searching only a little ahead keeps the time linear.
    const found = letters.slice(cursor, cursor + wanted.length + 1000).indexOf(wanted);
    if (found >= 0) cursor += found + wanted.length;
    return found >= 0;
  };
}

/** Combines both parts. The HTML is what the person saw, and the plain part confirms where its quotes end. */
function reconciled(html: Part, isWellFormed: boolean, plain: Part): Part {
  const plainLines = sureLines(plain);
  const plainText = plainLines.join(' ');
  const isPlaceholder = !plain.hasQuote && (!plainText || (plainText.length < 200 && /\bHTML\b/.test(plainText)));
  const inPlain = finderIn(plainLines);
  const passages = html.passages.map((passage) => {
    if (!isSure(passage)) return passage;
    // Quoted markup can end its blockquote and start another, which looks just like an answer between two quotes.
    const isConfirmedByPlain = isPlaceholder
      ? isWellFormed && passage.place === 'below'
      : passage.lines.map(inPlain).every(Boolean);
    return isConfirmedByPlain || passage.place === 'above' ? passage : { ...passage, place: 'unsure' as const };
  });
  const doubt = html.doubt ?? (isWellFormed ? null : DOUBTS.mixed);
  if (isPlaceholder) return { ...html, passages, doubt };

  const inHtml = finderIn(html.passages.flatMap(({ place, lines }) => (place === 'hidden' ? [] : lines)));
  // Brackets in the plain part hold the description of a picture, which may take several lines.
  const undescribed = plainLines.join('\n').replace(/\[[^[\]]{0,200}\]/g, '');
  const onlyInPlain = undescribed.split('\n').filter((line) => !inHtml(line));
  if (onlyInPlain.length > 0) passages.push({ place: 'unsure', lines: onlyInPlain });
  const isOnlyInHtml = !plainText && passages.some(isSure);
  return { ...html, passages, doubt: doubt ?? plain.doubt ?? (isOnlyInHtml ? DOUBTS.partsDiffer : null) };
}

/** Lines are joined again, so that a reply token which was wrapped over several can be found and masked. */
function withinLimit(typed: Part): Typed {
  let room = MAX_OWN_WORDS;
  const passages = typed.passages.flatMap(({ place, lines }) => {
    const text = lines.join('\n');
    const kept = text.slice(0, Math.max(0, room)).toWellFormed();
    room -= text.length + 2;
    return kept ? { place, text: kept } : [];
  });
  return { ...typed, passages, doubt: room < 0 ? DOUBTS.tooLong : typed.doubt };
}

/** What a person sees in a message outside its quotes, up to MAX_OWN_WORDS characters. */
export function typedIn(body: { text: string | null; html: string | null }): Typed {
  const plain = partOf(collectLines(body.text ?? ''));
  if (!body.html) return withinLimit(plain);
  const collector = new LineCollector();
  const { wellFormed } = visibleLines(body.html, (line) => collector.add(line));
  return withinLimit(reconciled(partOf(collector), wellFormed, plain));
}
