import { ADDRESS, anyOf, END, pattern, START } from './wording.ts';

export interface Sender {
  name: string | null;
  address: string | null;
}

const MAX_LINE = 160;
const SIGN_OFF = pattern`^${anyOf('signOff')}(?: ?[/|,&] ?${anyOf('signOff')}){0,2}${END}[\s,.!，。、]{0,3}`;
const SENT_FROM = pattern`^${anyOf('sentFrom')}${END}`;
const DEVICE = pattern`${anyOf('device')}`;
const DEVICE_FILLER = pattern`^(?:${anyOf('deviceFiller')}|.*${anyOf('device')}.*)\.?$`;
const JOB = pattern`${START}${anyOf('job')}`;
const PHONE = /(?:\+|\b0|\()\d[\d ()./-]{6,20}\d|\b\d{3}[.-]\d{3}[.-]\d{4}\b/;
const WEB = /\bwww\.|https?:\/\/|\w\.(?:com|org|net|io)\b/i;
/** "Book a call: …" */
const LINK_LABEL = /^\p{Lu}\S*(?: \S+){0,4}: \S+$/u;
const CONTACT_LABEL =
  /^\W{0,3}(?:[tmfpewd]|t[eé]l\p{L}*|phone|mob\p{L}*|cell|fax|e-?mail|web|office|direct|电话|手机|電話)[.:： ]/iu;
const POSTCODE = /\b\d{4,5}(?:-\d{3,4}| ?[A-Z]{2})? \p{Lu}|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b/u;
/** What stands around a name: a title, a power to sign, pronouns. */
const HONOURS = /^(?:(?:dr|prof|mrs?|ms|ing|ppa|i\. ?[av])\.? )+| \(\w+ ?\/ ?\w+(?: ?\/ ?\w+)?\)/gi;
const COMPANY = /株式会社|有限公司|주식회사/;
/** Small words that a name, a title or an address has in lower case. */
const JOINER = pattern`^(?:of|and|the|for|at|in|de|del|della|des|du|da|do|di|la|le|van|von|der|den|und|für|
  et|y|e|en|she|her|he|him|they|them|plc|i\.[av]\.)$`;

const wordsOf = (text: string) => text.match(/\p{L}[\p{L}\p{M}'’.]*/gu) ?? [];

const plain = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\p{M}.]/gu, '')
    .toLowerCase();

/** Capitalised words that make no sentence: a name, a job title, a company or a street. */
export function isTitle(text: string): boolean {
  if (text.length > MAX_LINE || /[!?]\W{0,3}$/.test(text)) return false;
  const words = wordsOf(text.replace(/\d\p{L}+|(?<=\p{L})-\p{Ll}+/gu, ''));
  const [first = ''] = words;
  if (words.length === 1 && first.length > 4 && first.endsWith('.')) return false;
  return /^\p{Lu}/u.test(first) && words.every((word) => /^\p{Lu}/u.test(word) || JOINER.test(word));
}

/** A line that gives a phone number, an address or a web site, and says nothing else. */
export function isContact(text: string): boolean {
  if (text.length > MAX_LINE) return false;
  if (COMPANY.test(text) || (POSTCODE.test(text) && /^\d|[,|]/.test(text) && wordsOf(text).length <= 8)) return true;
  if (!PHONE.test(text) && !ADDRESS.test(text) && !WEB.test(text)) return false;
  if (LINK_LABEL.test(text)) return true;
  const rest = text.replace(/\S*(?:@|www\.|\/\/)\S*/g, '').replace(CONTACT_LABEL, '');
  return isTitle(rest) || rest.split(/[|•·]/).every((part) => wordsOf(part).length <= 1 || isTitle(part));
}

/** "Sent from my phone", with no remark after it. */
export function isDeviceLine(text: string): boolean {
  if (text.length > MAX_LINE || !SENT_FROM.test(text) || !DEVICE.test(text)) return false;
  const [line = '', ...remarks] = text.replace(SENT_FROM, '').split(/[,;.!] | [-–—(] ?/);
  const isBrand = (word: string) => /^\p{Lu}\P{Lu}/u.test(word) || word.length === 1;
  return (
    wordsOf(line).every((word) => isBrand(word) || DEVICE_FILLER.test(word)) &&
    remarks.every((remark) => wordsOf(remark).every((word) => DEVICE_FILLER.test(word)))
  );
}

/** A job title that is not capitalised, as is usual in French or Spanish. */
export const isJob = (text: string) => wordsOf(text).length <= 6 && JOB.test(text.slice(0, 25));

/** Knows the ways in which one sender signs: by any of their names, or their initials. */
export function nameTest({ name, address }: Sender): (text: string) => boolean {
  const fullName = wordsOf(name?.slice(0, MAX_LINE).split(',').reverse().join(' ') ?? '').map(plain);
  const mailbox = wordsOf(address?.slice(0, MAX_LINE).split('@')[0]?.replaceAll('.', ' ') ?? '').map(plain);
  const initials = (parts: string[]) => parts.map((part) => part[0] ?? '');
  // A mailbox of one word is as likely to be "approved@" as a name.
  const names = [fullName, mailbox.length > 1 ? mailbox : []];
  const known = new Set(names.flatMap((parts) => [...parts, ...initials(parts), initials(parts).join('')]));
  return (text) => {
    if (text.length > MAX_LINE || /[?!]/.test(text)) return false;
    const [signed = '', ...titles] = text.replace(HONOURS, '').split(/ [|•·–-] |, /);
    const words = wordsOf(signed).map(plain);
    // Initials may spell an answer.
    const isWord = /^(?:no|ja|si|ok|nee|non|oui|yes)$/.test(words.join(' '));
    return words.length > 0 && !isWord && words.every((word) => known.has(word)) && titles.every(isTitle);
  };
}

/** Whether a line opens with the name of the sender's organisation, as its slogans do. */
export function isAboutCompany(text: string, { address }: Sender): boolean {
  const labels = address?.split('@')[1]?.split('.').slice(0, -1) ?? [];
  const [first = ''] = wordsOf(text.slice(0, MAX_LINE));
  return /^\p{Lu}/u.test(first) && first.length > 2 && labels.includes(plain(first));
}

/** What follows the sign-off that a line opens with, or null if it opens with none. */
export function afterSignOff(text: string): string | null {
  const match = text.length <= MAX_LINE ? SIGN_OFF.exec(text) : null;
  return match && text.slice(match[0].length);
}
