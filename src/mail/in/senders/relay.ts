import { asciiDomain, domainOf, normalAddress } from '../../../model/address.ts';
import type { Arrival } from '../../../model/message.ts';
import { isWithin } from '../../../runtime/networks.ts';
import type { Head } from '../../mime/head.ts';
import { unverified, verified, type RelayPolicy, type SenderCheck } from './policy.ts';

/** An Authentication-Results header (RFC 8601 §2.2). Everything in it is in lower case. */
interface AuthenticationResults {
  /** Null where the header opens with a result, as Microsoft 365's does. */
  authservId: string | null;
  results: MethodResult[];
}

interface MethodResult {
  method: string;
  result: string;
  /** Such as `['header.from', 'example.com']`. */
  properties: [string, string][];
}

/** A quoted string is a word like any other, and so can never be taken for the `=` or `;` inside it. */
type Token = '=' | { word: string };

/** Undefined where a comment or a quoted string is left open. */
function parseResults(header: string): AuthenticationResults | undefined {
  const statements = statementsOf(header.toLowerCase());
  if (!statements) return undefined;
  const [name, next] = statements[0] ?? [];
  return {
    authservId: name && name !== '=' && next !== '=' ? name.word : null,
    results: statements.flatMap((tokens) => {
      const [first, ...properties] = pairsOf(tokens);
      if (!first || tokens[1] !== '=') return [];
      return { method: first[0].replace(/\/\d+$/, ''), result: first[1], properties };
    }),
  };
}

/** Whether a host has taken this mail in from the Internet. Forging that can only count against the mail. */
export const hasSpfResult = (head: Head): boolean =>
  head.has('received-spf') || head.all('authentication-results').some((value) => /\bspf\s*=/i.test(value));

function pairsOf(tokens: Token[]): [string, string][] {
  const pairs: [string, string][] = [];
  for (let i = 0; i < tokens.length; i++) {
    const [name, equals, value] = [tokens[i], tokens[i + 1], tokens[i + 2]];
    if (typeof name !== 'object' || equals !== '=' || typeof value !== 'object') continue;
    pairs.push([name.word, value.word]);
    i += 2;
  }
  return pairs;
}

/** Splits at semicolons, and drops comments, which nest (RFC 5322 §3.2.2). */
function statementsOf(header: string): Token[][] | undefined {
  let tokens: Token[] = [];
  const statements = [tokens];
  let current: { word: string } | undefined;
  let depth = 0;
  let quoted = false;

  const append = (text: string): void => {
    if (!current) tokens.push((current = { word: '' }));
    current.word += text;
  };

  for (const [piece] of header.matchAll(/\\?./gs)) {
    if (depth > 0) {
      if (piece === '(') depth++;
      if (piece === ')') depth--;
    } else if (piece === '"') {
      quoted = !quoted;
      append('');
    } else if (quoted) {
      append(piece.slice(-1));
    } else if (piece === ')') {
      return undefined;
    } else if (!/^[\s(;=]$/.test(piece) || (piece === '=' && current && tokens.at(-2) === '=')) {
      // A value may hold `=`, as a rewritten envelope sender does: SRS0=x=y@example.com.
      append(piece);
    } else {
      current = undefined;
      if (piece === '(') depth++;
      if (piece === '=') tokens.push('=');
      if (piece === ';') statements.push((tokens = []));
    }
  }
  return depth === 0 && !quoted ? statements : undefined;
}

/** Relies on the result of the mail host in front of us, which has checked the sender. */
export function checkRelay(head: Head, from: string, arrival: Arrival, policy: RelayPolicy): SenderCheck {
  if (arrival.via === 'smtp' && !isWithin(arrival.ip, policy.trustedRelays)) {
    return unverified(`${arrival.ip} is not a trusted relay`);
  }
  // IMAP lets whoever uses a mailbox put a message there that no host has seen, with any headers.
  if (arrival.via === 'imap' && !arrival.trusted) return unverified(`the source ${arrival.source} is not trusted`);
  const tenant = policy.microsoftTenant?.toLowerCase();
  if (tenant) {
    // Every tenant sends from the same addresses, so those alone prove nothing.
    if (exchangeStamp(head, 'id') !== tenant)
      return unverified('the mail did not come through our Microsoft 365 tenant');
    if (isFromHostedMailbox(head)) return verified(`sent from a mailbox of Microsoft 365 tenant ${tenant}`);
  }

  // Any header further down may be the sender's own (RFC 8601 §7.1).
  const [header] = head.all('authentication-results');
  if (header === undefined) return unverified('the relay added no Authentication-Results header');
  const parsed = parseResults(header);
  if (!parsed) return unverified('the first Authentication-Results header is malformed');
  const { authservId, results } = parsed;
  const names = [policy.authservId?.toLowerCase(), ...(tenant ? [null, 'mx.microsoft.com'] : [])];
  if (!names.includes(authservId)) {
    return unverified(
      `the first Authentication-Results header is from ${authservId ?? 'an unnamed server'}, not our relay`,
    );
  }
  return judgeDmarc(results, from, authservId ?? 'Microsoft 365');
}

const exchangeStamp = (head: Head, name: string): string | undefined =>
  head.only(`x-ms-exchange-crosstenant-${name}`)?.toLowerCase();

/** These are added by a rule or a forwarding address, which send somebody else's words from a hosted mailbox. */
const FORWARDING_FIELDS = ['resent-from', 'x-ms-exchange-inbox-rules-loop', 'x-ms-exchange-forwardingloop'];

/** Mail from a signed-in user of the tenant, on which Microsoft 365 runs no DMARC check. */
const isFromHostedMailbox = (head: Head): boolean =>
  exchangeStamp(head, 'authas') === 'internal' &&
  exchangeStamp(head, 'fromentityheader') === 'hosted' &&
  !FORWARDING_FIELDS.some((name) => head.has(name)) &&
  !hasSpfResult(head);

function judgeDmarc(results: MethodResult[], from: string, relay: string): SenderCheck {
  // A relay that fails to quote a sender's text can be made to write a second result, but not to drop its own.
  const [dmarc, ...others] = results.filter(({ method }) => method === 'dmarc');
  if (!dmarc || others.length > 0) return unverified(`${relay} gave ${dmarc ? 'more than one' : 'no'} DMARC result`);
  if (dmarc.result !== 'pass') return unverified(`${relay} reported dmarc=${dmarc.result}`);

  const domain = asciiDomain(domainOf(from));
  const checked = dmarc.properties.filter(([name]) => name === 'header.from').map(([, value]) => value);
  return checked.length > 0 && checked.every((value) => normalAddress(value) === from || asciiDomain(value) === domain)
    ? verified(`${relay} reported dmarc=pass for ${domain}`)
    : unverified(`${relay} reported dmarc=pass, but not for ${domain}`);
}
