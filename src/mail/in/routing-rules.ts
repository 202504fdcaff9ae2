import { domainOf, withoutTag } from '../../model/address.ts';
import type { Routing, RoutingRule } from '../../model/mail-rules.ts';
import { listOf } from '../../model/schema.ts';
import { addressesIn } from '../mime/fields.ts';
import { Head, valueOf } from '../mime/head.ts';
import { decodeWords } from '../mime/parts.ts';
import { anyOf, folded, foldedSpellings } from '../wildcard.ts';

/** Routing runs on the main thread, so no more than this is read of the fields with one name. */
const MAX_CHARACTERS = 16_000;
const MAX_FIELDS = 50;
const MAX_ADDRESSES = 200;
const START_BYTES = 64 * 1024;

/** The fields in which mail hosts note the envelope recipient. The first is that of RFC 9228. */
const DELIVERY_FIELDS = ['delivered-to', 'x-original-to', 'envelope-to', 'x-envelope-to', 'x-delivered-to'];

/** The part of a message that routing looks at. Field names are in lower case. */
export class RoutingHeaders {
  readonly #raw: Buffer;
  readonly #head: Head;
  readonly #lines = new Map<string, string[]>();

  constructor(raw: Buffer) {
    this.#raw = raw;
    this.#head = new Head(raw);
    for (const field of this.#head.fields) {
      const values = this.#lines.get(field.name) ?? [];
      const room = values.reduce((left, { length }) => left - length, MAX_CHARACTERS);
      if (room > 0 && values.length < MAX_FIELDS)
        this.#lines.set(field.name, [...values, valueOf(field).slice(0, room)]);
    }
  }

  values(name: string): string[] {
    return this.#lines.get(name) ?? [];
  }

  decoded(name: string): Promise<string[]> {
    return Promise.all(this.values(name).map(decodeWords));
  }

  addresses(...names: string[]): string[] {
    return addressesIn(names.flatMap((name) => this.values(name))).slice(0, MAX_ADDRESSES);
  }

  /** The addresses that stand in for the envelope recipients of mail that has no envelope. */
  recipients(): string[] {
    return [...new Set([...this.deliveredTo(), ...this.addresses('to', 'cc')])];
  }

  deliveredTo(): string[] {
    return this.addresses(...DELIVERY_FIELDS);
  }

  /** The start of the body, undecoded. */
  start(): string {
    return this.#raw.toString('latin1', this.#head.bodyStart, this.#head.bodyStart + START_BYTES);
  }
}

/** The message that the rules are tested against, apart from its recipients. */
export interface Candidate {
  heading: RoutingHeaders;
  /** Empty for the null sender, and undefined where there is no envelope. */
  envelopeFrom?: string;
  source?: string;
}

export interface RuleResult {
  rule: string;
  folder: string;
  /** The first condition that does not hold. Null for a match. */
  failed: string | null;
}

type Test = (texts: string[]) => boolean;

/** A "+tag" makes no difference, unless the pattern asks for one. */
const spellings = (recipients: string[]): string[] =>
  [...new Set(recipients.flatMap((address) => [address, withoutTag(address)]))].flatMap(foldedSpellings);

async function textsOf({ heading, envelopeFrom, source }: Candidate, condition: string): Promise<string[]> {
  if (condition === 'source') return listOf(source);
  if (condition === 'from') return heading.addresses('from').flatMap(foldedSpellings);
  if (condition === 'envelopeFrom')
    return listOf(envelopeFrom ?? heading.addresses('return-path')[0]).flatMap(foldedSpellings);
  if (condition === 'subject') return [(await heading.decoded('subject'))[0] ?? ''];
  return heading.decoded(condition.slice('headers/'.length).toLowerCase());
}

function compileRule({ name, folder, envelopeTo, headers = {}, ...plain }: RoutingRule, index: number) {
  const named = Object.entries(headers).map(([header, patterns]) => [`headers/${header}`, patterns] as const);
  return {
    rule: name ?? `rule ${index + 1}`,
    folder,
    recipients: listOf(envelopeTo).map((pattern) => ({ domain: domainOf(folded(pattern)), test: anyOf(pattern) })),
    conditions: [...Object.entries(plain), ...named].map(([key, patterns]) => ({ key, test: anyOf(patterns) })),
  };
}

/** The compiled routing rules. */
export class Rules {
  readonly catchAll: string | null;
  readonly #takesFirst: boolean;
  readonly #rules: ReturnType<typeof compileRule>[];

  constructor({ mode, rules = [], catchAll = null }: Routing) {
    this.catchAll = catchAll;
    this.#takesFirst = mode !== 'all';
    this.#rules = rules.map(compileRule);
  }

  /** Whether to accept mail for a recipient. Another domain than ours needs a pattern that spells it out. */
  cover(recipient: string, ownDomain: string): boolean {
    if (!recipient.includes('@')) return false;
    const texts = spellings([recipient]);
    const isOwn = domainOf(recipient) === ownDomain;
    if (isOwn && this.catchAll) return true;
    const isSpelt = (domain: string) => texts.some((text) => domainOf(text) === domain) && !/[*?]/.test(domain);
    return this.#rules.some((rule) =>
      rule.recipients.some(({ domain, test }) => (isOwn || isSpelt(domain)) && test(texts)),
    );
  }

  /** Gives a function that tries the rules in order. However many recipients it is asked about, headers are read once. */
  tester(candidate: Candidate): (recipients: string[]) => Promise<RuleResult[]> {
    const texts = new Map<string, string[]>();
    const results = new Map<Test, boolean>();
    async function firstFailed({ conditions }: ReturnType<typeof compileRule>): Promise<string | null> {
      for (const { key, test } of conditions) {
        if (!texts.has(key)) texts.set(key, (await textsOf(candidate, key)).map(folded));
        if (!results.has(test)) results.set(test, test(texts.get(key) ?? []));
        if (!results.get(test)) return key;
      }
      return null;
    }

    return async (recipients) => {
      const addresses = spellings(recipients);
      const tried: RuleResult[] = [];
      for (const one of this.#rules) {
        const isFor = one.recipients.length === 0 || one.recipients.some(({ test }) => test(addresses));
        const failed = isFor ? await firstFailed(one) : 'envelopeTo';
        tried.push({ rule: one.rule, folder: one.folder, failed });
        if (failed === null && this.#takesFirst) break;
      }
      return tried;
    };
  }
}
