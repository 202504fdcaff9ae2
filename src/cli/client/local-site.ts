import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { httpUrl } from '../../server/addresses.ts';
import { SETTINGS, variableOf, type Environment } from '../../server/setting-list.ts';

export const settingIn = (environment: Environment, name: string): string | undefined =>
  environment[`BUCKSLIP_${name}`]?.trim() || undefined;

/** A server with a certificate of its own is reached at its public address, if the certificate is for that. */
function certifiedUrl(environment: Environment): string | undefined {
  const [file, url] = [settingIn(environment, 'TLS_CERT'), settingIn(environment, 'URL')];
  if (!file || !url?.startsWith('https:')) return undefined;
  try {
    return new X509Certificate(readFileSync(file)).checkHost(new URL(url).hostname, { wildcards: false }) && url;
  } catch {
    return undefined;
  }
}

/** Where a server with these settings is found. `readSettings` checks them all, but is slow to load for a client. */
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
