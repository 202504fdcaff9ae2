import { X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { distance } from 'fastest-levenshtein';
import { SCRIPT_SETTINGS } from '../model/limits.ts';
import { httpUrl } from '../server/addresses.ts';
import { SETTINGS, variableOf, VARIABLES, type Environment } from '../server/setting-list.ts';
import { readText } from './files.ts';
import { Failure } from './terminal.ts';

// Node's `parseEnv` skips what it cannot read, which would silently leave a default in force. So the file is split into
// entries here, and `parseEnv` is given one value at a time.

const BLANKS = String.raw`[^\S\n]*`;
const COMMENT = String.raw`${BLANKS}(?:#[^\n]*)?`;
const QUOTED = String.raw`(?<quoted>"[^"]*"|'[^']*'|\x60[^\x60]*\x60)${COMMENT}`;
const ASSIGNMENT = String.raw`(?:export\b${BLANKS})?(?<name>[\w.-]+)${BLANKS}=${BLANKS}(?:${QUOTED}|(?<bare>[^\n]*))`;
/** Every line matches. Only a value in quotes can go on over further lines. */
const ENTRY = new RegExp(String.raw`${BLANKS}(?:${ASSIGNMENT}|${COMMENT}|(?<unreadable>[^\n]+))(?:\n|$)`, 'gy');

/** Whether a name is meant for Buckslip, even if misspelt. Other programs may keep theirs in the same file. */
const isOurs = (name: string) =>
  /^DATABASE_URL$/i.test(name) || distance(name.slice(0, 8).toUpperCase(), 'BUCKSLIP') <= 2;

async function nameFault(name: string): Promise<string | undefined> {
  if (VARIABLES.includes(name) || name.startsWith(SCRIPT_SETTINGS)) return undefined;
  const { suggestVariable } = await import('../server/settings.ts');
  const advice =
    suggestVariable(name) ?? `"buckslip serve --help" lists them. Those for scripts begin ${SCRIPT_SETTINGS}`;
  return `${name} is no setting; ${advice}`;
}

/**
 * The message never shows the value, which may be a secret. `bare` is the rest of the line if the value is unquoted.
 */
function valueFault(name: string, value: string, entry: string, bare = ''): string | undefined {
  if (/^["'`]/.test(bare)) return `The quotes around the value of ${name} do not close at its end.`;
  if (/^[“”„‘’«]/.test(bare)) return `The value of ${name} is in curly quotes. Use straight ones.`;
  if (bare && /^[^#]*[^\s#]#/.test(entry)) {
    return `The value of ${name} runs into a "#". Put the value in quotes, or a space before the comment.`;
  }
  if (value.includes('\n') && !name.startsWith(SCRIPT_SETTINGS)) {
    return `The value of ${name} has a line break. Close its quotes, and use single quotes around a backslash.`;
  }
  return undefined;
}

/** Returns Buckslip's variables from a .env file. It fails on anything that could make one be lost or misread. */
export async function parseEnvFile(file: string): Promise<Environment> {
  const values: Environment = {};
  const lineOf = new Map<string, number>();
  let line = 1;
  for (const { 0: entry, groups } of file.replace(/\r\n?/g, '\n').matchAll(ENTRY)) {
    const { name, quoted = '', bare, unreadable } = groups as Partial<Record<string, string>>;
    const failure = (fault: string) => new Failure(`.env:${line}: ${fault}`);
    if (unreadable) throw failure('This line cannot be read. Write NAME=value, with no "set" or "$env:" before it.');
    const swallowed = /\n[^\S\n]*(?:export +)?(BUCKSLIP_\w+|DATABASE_URL) *=/.exec(quoted)?.[1];
    if (swallowed) throw failure(`The quotes that open here do not close until after ${swallowed}.`);
    if (name && isOurs(name)) {
      if (lineOf.has(name)) throw failure(`${name} is already set on line ${lineOf.get(name)}. Keep one of the two.`);
      const { value = '' } = parseEnv(`value=${bare ?? quoted}\n`);
      const fault = (await nameFault(name)) ?? valueFault(name, value, entry, bare);
      if (fault) throw failure(fault);
      values[name] = value;
      lineOf.set(name, line);
    }
    line += entry.split('\n').length - 1;
  }
  return values;
}

/** Reads `.env` and the environment, which takes precedence. A folder named `.env`, as Python makes, is ignored. */
export async function readEnvironment(): Promise<Environment> {
  const isThere = statSync('.env', { throwIfNoEntry: false })?.isDirectory() === false;
  return { ...(isThere && (await parseEnvFile(await readText('.env')))), ...process.env };
}

export const settingIn = (environment: Environment, name: string): string | undefined =>
  environment[`BUCKSLIP_${name}`]?.trim() || undefined;

/** If the server has a certificate for its public address, a client must use that address for TLS to verify. */
function certifiedUrl(environment: Environment): string | undefined {
  const [file, url] = [settingIn(environment, 'TLS_CERT'), settingIn(environment, 'URL')];
  if (!file || !url?.startsWith('https:')) return undefined;
  try {
    return new X509Certificate(readFileSync(file)).checkHost(new URL(url).hostname, { wildcards: false }) && url;
  } catch {
    return undefined;
  }
}

/** Where the server with these settings is. `readSettings` is not used, because it is slow to load for a client. */
export function localSite(environment: Environment) {
  const value = (key: 'host' | 'port' | 'smtpHost' | 'smtpPort' | 'data') =>
    environment[variableOf(key)]?.trim() || SETTINGS[key].default;
  const address = (host: 'host' | 'smtpHost', port: 'port' | 'smtpPort') => httpUrl(value(host), Number(value(port)));
  const scheme = settingIn(environment, 'TLS_CERT') ? 'https' : 'http';
  return {
    url: certifiedUrl(environment) ?? address('host', 'port').replace('http', scheme),
    smtpUrl: address('smtpHost', 'smtpPort').replace('http:', 'smtp:'),
    dataDir: resolve(value('data')),
  };
}

function isThisMachine({ hostname }: URL): boolean {
  const addresses = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  return hostname === 'localhost' || addresses.includes(hostname.replace(/^\[|\]$/g, ''));
}

/** Another port on this machine may be another user's program, so the whole address must be the server's. */
export function isOwnServer(url: string, environment: Environment): boolean {
  if (url === certifiedUrl(environment)) return true;
  const own = localSite(environment).url;
  const plain = (address: string) => new URL(address).href.replace('//localhost:', '//127.0.0.1:');
  return URL.canParse(own) && plain(url) === plain(own) && isThisMachine(new URL(url));
}
