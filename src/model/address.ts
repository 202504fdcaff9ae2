import { isObject } from './json.ts';

// Only atoms and dots (RFC 5322 §3.2.3, with RFC 6532's UTF-8), so that an address is safe in any header or SMTP command.
// Some carriers issue addresses with two dots running, or a dot before the "@", so there a dot may stand anywhere.
const SPECIALS = '\\s\\p{C}"(),:;<>@\\[\\\\\\]';
const ATOM = `[^${SPECIALS}.]+`;
export const ADDRESS_PATTERN = `\\.*[^${SPECIALS}.][^${SPECIALS}]*@${ATOM}(?:\\.${ATOM})*`;
export const MAX_ADDRESS_LENGTH = 254;

const ADDRESS = new RegExp(`^${ADDRESS_PATTERN}$`, 'u');

export const isAddress = (text: string): boolean => text.length <= MAX_ADDRESS_LENGTH && ADDRESS.test(text);

export const domainOf = (address: string): string => address.slice(address.lastIndexOf('@') + 1);

/**
 * Gives a domain in its ASCII form (RFC 8616 §4), or '' if the text is no domain. Delimiters are refused first, since
 * the URL parser alone would read `a.com/b` as `a.com`.
 */
export const asciiDomain = (domain: string): string =>
  /[/\\?#%:@\s]/.test(domain) ? '' : (URL.parse(`http://${domain}`)?.hostname ?? '');

const QUOTED = new RegExp(`(?<![^\\s<,:])"([^${SPECIALS}]+)"(?=@)`, 'gu');

/** Quotes round nothing but atoms and dots do not change which mailbox is meant (RFC 5321 §4.1.2). */
export const withoutQuotes = (text: string): string => (text.includes('"@') ? text.replace(QUOTED, '$1') : text);

/** An address as mail must carry it: with quotes, where its dots are not all between atoms. */
export const quotedAddress = (address: string): string => address.replace(/^(?=\.|[^@]*\.[.@])[^@]+/, '"$&"');

/**
 * The one form in which addresses are stored and compared: lower case, with the domain as DNS has it. Before the "@"
 * only ASCII is folded, since other letters may tell two mailboxes apart: the Kelvin sign must not become a k.
 */
export function normalAddress(given: string): string {
  const address = withoutQuotes(given.trim()).replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const domain = domainOf(address);
  if (!/\P{ASCII}/u.test(domain) || domain.length > MAX_ADDRESS_LENGTH) return address;
  const converted = address.slice(0, -domain.length) + asciiDomain(domain);
  return isAddress(converted) ? converted : address;
}

/** `ann+trips@example.com` reaches `ann@example.com` (RFC 5233). */
export const withoutTag = (address: string): string => address.replace(/(?<=^[^+@]+)\+[^@]*/, '');

/** Addresses are put in normal form, and the other kinds of principal are left alone. */
export const normalPrincipal = (principal: string): string =>
  principal.includes('@') ? normalAddress(principal) : principal;

const ADDRESS_KEYS = new Set(
  `address advancedBy agent aliases asked authors bcc cc createdBy deputies email except for from hands holder importedBy
   inPlaceOf issuedBy manager managers onBehalfOf owner person readers recipient respondsTo submitters to unmailed`.split(
    /\s+/,
  ),
);
const CONTENT_KEYS = new Set(['attachments', 'changes', 'data', 'fields', 'ownChanges', 'properties']);

/**
 * A copy of a record that release 0.1.0 stored, which kept a Unicode domain as it was typed, with its addresses in
 * normal form. What people wrote stays as it is, even where it is an address.
 */
export function withNormalAddresses<T>(record: T): T {
  function convert(value: unknown, key: string): unknown {
    if (CONTENT_KEYS.has(key)) return value;
    if (typeof value === 'string') return ADDRESS_KEYS.has(key) && isAddress(value) ? normalAddress(value) : value;
    if (Array.isArray(value)) {
      const members = value.map((member) => convert(member, key));
      return ADDRESS_KEYS.has(key) ? [...new Set(members)] : members;
    }
    if (!isObject(value)) return value;
    const entries = Object.entries(value);
    if (key !== 'editors') return Object.fromEntries(entries.map(([name, part]) => [name, convert(part, name)]));
    const editors: Record<string, unknown[]> = {};
    for (const [typed, names] of entries) {
      const editor = normalAddress(typed);
      editors[editor] = [...new Set([editors[editor] ?? [], names].flat())];
    }
    return editors;
  }
  return convert(record, '') as T;
}

/** Whether a host name or address, maybe in a URL's brackets, can only be this machine. */
export const isLoopback = (host: string): boolean =>
  /^(?:localhost|::1|\[::1\]|127(?:\.(?:25[0-5]|2[0-4]\d|1?\d?\d)){3})$/i.test(host);
