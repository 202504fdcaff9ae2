import { bannerLength, footerLength, isAside, isPersonal, isPostscript, joined } from './notices.ts';
import type { Line } from './page.ts';
import {
  afterSignOff,
  isAboutCompany,
  isContact,
  isDeviceLine,
  isJob,
  isTitle,
  nameTest,
  type Sender,
} from './signature.ts';
import { anyOf, END, pattern } from './wording.ts';

/** A passage, sorted into what the person says and what only frames it. */
export interface Sorted {
  greeting: string;
  words: string[];
  margin: string[];
}

type Zone = 'body' | 'signOff' | 'signature' | 'fixedSignature' | 'after' | 'footer';

const GREETING = pattern`^${anyOf('greeting')}${END}
  ([^,:;!.，。–—]{0,60}?(?:\b(?:mrs?|ms|dr|sra?)\.[^,:;!.]{0,40}?)?)
  (?:[,:;!.，。–—]| - |$)\s*`;
const EVERYONE = pattern`^${anyOf('everyone')}\.?$`;
const EXTERNAL_TAG = /^\[ ?ext(?:ern(?:al|e|o)?)?(?: e-?mail| sender)? ?\]:? */i;
const PLAIN_RULE = /^[-_=*~—─–+# ]{3,}$/;
const TITLED_RULE = /^[-_=]{5,}[^-_=]{1,30}[-_=]{5,}$/;
const MAX_SLOGAN_WORDS = 12;

/** Sorts a passage. `opensMessage` says that the person has said nothing before it. */
export function withoutFraming(passage: readonly Line[], sender: Sender, opensMessage: boolean): Sorted {
  const isName = nameTest(sender);
  const sorted: Sorted = { greeting: '', words: [], margin: [] };
  const lines = opensMessage ? withoutGreeting(withoutBanners(passage), sorted) : passage;
  let zone: Zone = 'body';
  let hasSpoken = !opensMessage;

  for (let index = 0; index < lines.length; index++) {
    const text = lines[index]?.text ?? '';
    if (!text || PLAIN_RULE.test(text) || TITLED_RULE.test(text)) {
      if (TITLED_RULE.test(text)) sorted.margin.push(text);
      if (zone === 'signature' || (zone === 'fixedSignature' && lines[index - 1]?.text !== '--')) zone = 'after';
      if (sorted.words.at(-1)) sorted.words.push('');
      continue;
    }
    if (isDeviceLine(text) || isAside(text)) continue;

    const footer: number = hasSpoken || zone !== 'body' ? footerLength(lines, index, zone === 'footer') : 0;
    if (footer > 0) {
      sorted.margin.push(joined(lines, index, footer));
      index += footer - 1;
      zone = 'footer';
      continue;
    }

    if (zone !== 'body' && isAboutCompany(text, sender) && !isTyped(text) && !text.endsWith('.')) {
      sorted.margin.push(text);
      continue;
    }

    const next: Zone | null = isPostscript(text) ? null : signatureZone(lines, index, zone, isName, hasSpoken);
    if (next) {
      // The sender's name and a plain sign-off say nothing, and might be mistaken for a remark.
      if ((!isName(text) || /[,(|–-]/.test(text)) && afterSignOff(text) !== '') sorted.margin.push(text);
      zone = next;
    } else if (hasSpoken || zone === 'body') {
      sorted.words.push(text);
      hasSpoken = true;
      if (zone !== 'body') zone = isPostscript(text) ? 'body' : 'after';
    } else {
      // Under a signature with nothing above it, "Approved." may be a slogan.
      sorted.margin.push(text);
    }
  }
  return sorted;
}

function withoutBanners(lines: readonly Line[]): readonly Line[] {
  let index = 0;
  while (index < lines.length) {
    const text = lines[index]?.text ?? '';
    const length = !text || PLAIN_RULE.test(text) ? 1 : bannerLength(lines, index);
    if (length === 0) break;
    index += length;
  }
  return lines.slice(index);
}

function withoutGreeting([first, ...rest]: readonly Line[], sorted: Sorted): readonly Line[] {
  if (!first) return [];
  const text = first.text.replace(EXTERNAL_TAG, '');
  const [greeting = '', greeted = ''] = GREETING.exec(text) ?? [];
  const names = greeted.split(' ').filter((word) => word && !EVERYONE.test(word));
  const isGreeting = names.length <= 1 || (names.length <= 3 && isTitle(names.join(' ')));
  if (!isGreeting) return [{ ...first, text }, ...rest];
  sorted.greeting = greeting.trim();
  sorted.margin.push(names.join(' '));
  return [{ ...first, text: text.slice(greeting.length) }, ...rest];
}

/** Prose that is unlike a job title or a slogan: personal, long, without a capital, or in a script that is not read. */
function isTyped(text: string): boolean {
  if (isTitle(text) || isContact(text) || isJob(text) || /^["“„«]/.test(text)) return false;
  const words = text.split(' ').filter((word) => /\p{L}/u.test(word)).length;
  if (isPersonal(text) || words > MAX_SLOGAN_WORDS) return true;
  return !/[\d@|]/.test(text) && (/^\p{Ll}+ \p{L}/u.test(text) || (words > 2 && /(?![\0-ÿ])\p{Ll}/u.test(text)));
}

/** The zone that a line starts or carries on if it belongs to a signature. Null if it is a remark. */
function signatureZone(
  lines: readonly Line[],
  index: number,
  zone: Zone,
  isName: (text: string) => boolean,
  hasSpoken: boolean,
): Zone | null {
  const { text = '', signature = false } = lines[index] ?? {};
  // RFC 3676, section 4.3. People on phones type into the signature's element, so that alone proves less.
  if (text === '--') return 'fixedSignature';
  if (zone === 'fixedSignature') return isTyped(text) && !isName(text) ? null : zone;
  if (isName(text)) return 'signature';

  const below = lines.slice(index + 1, index + 7).map((line) => line.text);
  const signed = afterSignOff(text);
  if (signed !== null && (signed === '' || isName(signed))) {
    // "Thanks!" may as well open a message.
    const next = below.find(Boolean) ?? '';
    if (hasSpoken || signed || isName(next)) return signed ? 'signature' : 'signOff';
  }

  if (zone === 'body') {
    const paragraph = below.includes('') ? below.slice(0, below.indexOf('')) : below;
    const opensParagraph = !lines[index - 1]?.text;
    const isCard =
      hasSpoken &&
      opensParagraph &&
      (isContact(text) ? paragraph.length > 0 : isTitle(text) && paragraph.some(isContact));
    return isCard || (signature && (!hasSpoken || isTitle(text) || isContact(text))) ? 'signature' : null;
  }
  if (isTitle(text) || isContact(text) || !/\p{L}|[?\p{Extended_Pictographic}]/u.test(text))
    return zone === 'footer' ? zone : 'signature';
  if (isTyped(text)) return null;
  if (zone === 'signOff') return /^\p{Ll}{2,12}$/u.test(text) ? 'signature' : null;
  // A job title or a slogan may be in lower case, but a line under a bare name is more often a remark.
  const isInCard =
    zone === 'signature' &&
    (signature || !isName(lines[index - 1]?.text ?? '') || below.slice(0, 3).some(isContact) || isJob(text));
  return isInCard && (signature || !/[.!?]$/.test(text)) ? 'signature' : null;
}
