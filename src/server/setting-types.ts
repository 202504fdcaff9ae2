import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { parseDuration, roughMs } from '../engine/duration.ts';
import { isAddress, isLoopback, normalAddress } from '../model/address.ts';
import { trustedRelaysFault } from '../runtime/networks.ts';

/** What a setting may hold. `Value` is what the server gets, and `Option` is what a program gives the library. */
export interface SettingType<Value, Option = string> {
  /** Completes "NAME must be …". */
  expected: string;
  /** Gives undefined for a wrong value. */
  parse(this: void, text: string): Value | undefined;
  /** Checks only the JavaScript type. The option is then turned into text, and parsed as a variable is. */
  isOption(this: void, option: unknown): option is Option;
  /** Completes "NAME must be …" for an option of the wrong type. */
  optionType: string;
}

const BYTES_IN: Record<string, number> = { '': 1, kb: 2 ** 10, mb: 2 ** 20 };
/** As base64, a larger message would pass the longest string that Node.js can hold. */
const MAX_SIZE = 200 * 2 ** 20;

const isString = (option: unknown) => typeof option === 'string';
const isInteger = (option: unknown): option is number => Number.isInteger(option);
const isHost = (text: string) => isIP(text) !== 0 || /^[\w-]+(\.[\w-]+)*$/.test(text);
const hasScheme = (text: string, ...schemes: string[]) => schemes.includes(URL.parse(text)?.protocol ?? '');

function parsed<Value>(expected: string, parse: (text: string) => Value | undefined): SettingType<Value> {
  return { expected, parse, isOption: isString, optionType: 'a string' };
}

export const checked = (expected: string, isRight: (text: string) => boolean, normalize = (text: string) => text) =>
  parsed(expected, (text) => (isRight(text) ? normalize(text) : undefined));

export const text = parsed('text', (given) => given);
export const path = parsed('a path', (given) => resolve(given));
export const host = checked('a host name or an IP address', isHost);
export const address = checked('a mail address', isAddress, normalAddress);

export const mailDomain = checked(
  'a mail domain in ASCII',
  (given) => isHost(given) && isIP(given) === 0,
  (given) => given.toLowerCase(),
);

export const publicUrl = checked(
  'like https://flow.example.com',
  (given) => hasScheme(given, 'http:', 'https:'),
  (given) => given.replace(/\/+$/, ''),
);

export const smtpUrl = checked('like smtp://user:password@host:587', (given) => hasScheme(given, 'smtp:', 'smtps:'));

/** Over plain http, anyone on the way could pose as the provider. */
export const issuerUrl = checked(
  'like https://login.example.com',
  (given) => hasScheme(given, 'https:') || (hasScheme(given, 'http:') && isLoopback(new URL(given).hostname)),
);

export const oneOf = <const Word extends string>(...words: Word[]) =>
  parsed(`one of ${words.join(', ')}`, (given) => words.find((word) => word === given.toLowerCase())) as SettingType<
    Word,
    Word
  >;

export const integer = (min: number, max: number): SettingType<number, number> => ({
  expected: `a number from ${min} to ${max}`,
  parse: (given) => (/^\d+$/.test(given) && Number(given) >= min && Number(given) <= max ? Number(given) : undefined),
  isOption: isInteger,
  optionType: 'an integer',
});

export const port = integer(0, 65_535);

export const size: SettingType<number, number | string> = {
  expected: 'a size from 1KB to 200MB, such as 50MB',
  parse(given) {
    const [, count, unit = ''] = /^(\d+) ?([km]b)?$/.exec(given.toLowerCase()) ?? [];
    const bytes = Number(count) * (BYTES_IN[unit] ?? 1);
    return bytes >= 1024 && bytes <= MAX_SIZE ? bytes : undefined;
  },
  isOption: (option) => isInteger(option) || isString(option),
  optionType: 'an integer or a string',
};

function list<Value>(expected: string, parseOne: (text: string) => Value | undefined): SettingType<Value[], string[]> {
  return {
    expected: `${expected}, with commas between`,
    parse(given) {
      const parts = given.split(',').map((part) => part.trim());
      const values = parts.filter(Boolean).map((part) => parseOne(part));
      return values.length > 0 && values.every((value) => value !== undefined) ? values : undefined;
    },
    isOption: (option) => Array.isArray(option) && option.every(isString),
    optionType: 'an array of strings',
  };
}

export const addresses = list('addresses', address.parse);
export const ipAddresses = list('IP addresses', (given) => (isIP(given) ? given : undefined));

export const networks = list('IP addresses, or ranges such as 192.0.2.0/24 but not /0', (given) =>
  trustedRelaysFault([given]) ? undefined : given,
);

/** The server gets each duration in milliseconds. */
export const durations = list('durations such as 30m or 2d', (given) => {
  const duration = parseDuration(given);
  return duration ? roughMs(duration) : undefined;
});

/** They come out in the order of `words`, each at most once. */
export function someOf<const Word extends string>(...words: Word[]) {
  const type = list(`some of ${words.join(', ')}`, oneOf(...words).parse);
  function parse(given: string): Word[] | undefined {
    const chosen = type.parse(given);
    return chosen && words.filter((word) => chosen.includes(word));
  }
  return { ...type, parse } as SettingType<Word[], Word[]>;
}
