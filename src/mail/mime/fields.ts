import { parseAddressHeader } from 'mailparser';
import { isAddress, normalAddress, withoutQuotes } from '../../model/address.ts';
import type { Origin } from '../../model/message.ts';
import { storableText } from '../../model/json.ts';
import type { Head } from './head.ts';

/** A Message-ID cannot be folded, so it must fit on one line (RFC 5322 §2.1.1). */
const MAX_ID_LENGTH = 998;

/** Where a name has an unquoted "@", as in `Ann @ Home <ann@example.com>`, the parser takes the whole for a name. */
const NAME_AND_ADDRESS = /^([^<>]*)<([^<>]+)>[^<>@]*$/;

export const mailboxesIn = (value: string | string[] | undefined): { name: string; address: string }[] =>
  parseAddressHeader(value, { flatten: true, decodePunycode: false }).value.map((parsed) => {
    const [, name = parsed.name, address = parsed.address ?? ''] =
      (!parsed.address && NAME_AND_ADDRESS.exec(parsed.name)) || [];
    return { name: name.trim(), address: normalAddress(address) };
  });

export const addressesIn = (value: string | string[] | undefined): string[] => [
  ...new Set(
    mailboxesIn(value)
      .map(({ address }) => address)
      .filter(isAddress),
  ),
];

/** Who wrote the message, and who else sent it for them (RFC 5322 §3.6.2). If either is ambiguous, it names nobody. */
export function authorOf(head: Head): Pick<Origin, 'from' | 'fromName' | 'sender'> {
  const value = head.complete ? head.only('from') : undefined;
  const [mailbox, ...others] = mailboxesIn(value).filter(({ address }) => address);
  if (!value || !mailbox || others.length > 0 || !isAddress(mailbox.address) || !namesOnly(value, mailbox.address)) {
    return { from: null, fromName: null };
  }
  const senders = addressesIn(head.all('sender')).filter((address) => address !== mailbox.address);
  // A Sender field that the writer added could otherwise hide the one that their mail host added.
  if (senders.length > 1) return { from: null, fromName: null };
  return { from: mailbox.address, fromName: storableText(mailbox.name) || null, sender: senders[0] };
}

/** Where the writer wants answers to go, if that is one address and not their own. Anyone can write any. */
export function replyToOf(head: Head, from: string | null): string | undefined {
  const [address, ...others] = addressesIn(head.authored('reply-to'));
  return others.length === 0 && address !== from ? address : undefined;
}

/** An address may have spaces around its "@" and its dots (RFC 5322 §4.4). */
const AT_DOMAIN = /@ ?[^ .@]+ ?\. ?[^ ]/;

/**
 * The address parser mends what it is given: it takes the first of `<a@x> <b@y>`, and decodes encoded words in an
 * address. A relay that checked the sender may have read such a field differently, so it names nobody.
 */
function namesOnly(value: string, address: string): boolean {
  const unquoted = value.replace(/("(?:[^"\\]|\\.)*(?:"@?|\\?$))|\([^()]*\)/gs, (_, quoted: string = '') =>
    withoutQuotes(quoted) === quoted ? (quoted.endsWith('"@') ? ' @' : ' ') : withoutQuotes(quoted),
  );
  const bracketed = unquoted.match(/(?<=<)[^<>]*/g);
  const candidates = bracketed ?? unquoted.split(/[\s,:;]+/).filter((word) => word.includes('@'));
  if (candidates.length !== 1 || normalAddress(candidates[0] ?? '') !== address) return false;
  const otherWords = unquoted.split(/[\s<>,:;]+/).filter((word) => normalAddress(word) !== address);
  return !AT_DOMAIN.test(otherWords.join(' '));
}

/** The Message-IDs in a field, each in angle brackets (RFC 5322 §3.6.4), which some software leaves out. */
export function messageIdsIn(value = ''): string[] {
  const ids = value.match(/<[^<>]+>/g) ?? (/^[^\s<>]+$/.test(value) ? [`<${value}>`] : []);
  return [...new Set(ids.map((id) => storableText(id.replace(/\s/g, ''))))].filter(
    (id) => id !== '<>' && id.length <= MAX_ID_LENGTH,
  );
}

/** The fields that give a message its place in a thread. */
export const threadFieldsOf = (head: Head) => ({
  date: dateIn(head.get('date')),
  messageId: messageIdsIn(head.get('message-id'))[0] ?? null,
  inReplyTo: messageIdsIn(head.get('in-reply-to')),
  references: messageIdsIn(head.get('references')),
});

const MAX_DATE_LENGTH = 100;
/** Given less than this, `Date` would make up the rest, or guess the order of day and month. */
const WHOLE_DATE = /\d[ -][a-z]{3,9}[ -]+\d\d|[a-z]{3} +\d\d?,? +\d\d|\d{4}-\d\d-\d\d/i;
const KNOWN_ZONE = /:\d\d.*(?:[+-]\d|Z$|\b(?:UTC?|GMT|[ECMP][SD]T)\b)/i;
const UNKNOWN_ZONE = /(?<=:\d\d.*) (?!(?:Z|UTC?|GMT|[ECMP][SD]T|[AP]M)\b)[A-Z]{1,5}(?: DST)?(?=(?: \d{4})?$)/;

/**
 * Reads a Date field as ISO 8601. mailparser would give the present time for a date that it cannot read. A zone that is
 * missing or unknown counts as UTC (RFC 5322 §4.3), and never as this machine's.
 */
export function dateIn(value = ''): string | null {
  const text = value
    .slice(0, MAX_DATE_LENGTH)
    .replace(/\(.*?(?:\)|$)/g, '')
    .trim();
  if (!WHOLE_DATE.test(text)) return null;
  const plain = text.replace(UNKNOWN_ZONE, '');
  const date = new Date(KNOWN_ZONE.test(plain) ? plain : `${plain.replace(/(?<=\d)T(?=\d)/, ' ')} GMT`);
  const year = date.getUTCFullYear();
  return year >= 1900 && year <= 9999 ? date.toISOString() : null;
}
