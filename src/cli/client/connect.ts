import { join } from 'node:path';
import { messageOf } from '../../model/problem.ts';
import { readSecretFile } from '../../server/secret-files.ts';
import type { Environment } from '../../server/settings.ts';
import { Api } from './api.ts';
import { Failure } from './failure.ts';
import { isOwnServer, localSite, settingIn } from './local-site.ts';

function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, search, hash } = new URL(text);
  return ['http:', 'https:'].includes(protocol) && !(username || password || search || hash);
}

async function keptToken(url: string, environment: Environment): Promise<string> {
  const { dataDir, url: ownUrl } = localSite(environment);
  if (!isOwnServer(url, environment)) {
    throw new Failure(
      `Set BUCKSLIP_TOKEN to a token for ${url}. The one in the data folder is only for ${ownUrl} on this machine.`,
    );
  }
  const token = await readSecretFile(dataDir, 'admin-token').catch((error: unknown) => {
    throw new Failure(`Set BUCKSLIP_TOKEN. The administrator's token cannot be read: ${messageOf(error)}`);
  });
  if (token) return token;
  throw new Failure(`There is no ${join(dataDir, 'admin-token')}. Start the server here, or set BUCKSLIP_TOKEN.`);
}

/** The server to call, and the token to call it with. */
export async function findServer(environment: Environment, givenUrl?: string): Promise<{ url: string; token: string }> {
  const url = givenUrl ?? settingIn(environment, 'URL') ?? localSite(environment).url;
  if (!isServerUrl(url)) {
    throw new Failure(
      "The server's address must be like https://flow.example.com. Check --url, BUCKSLIP_URL, _HOST and _PORT.",
    );
  }
  // `BUCKSLIP_TOKEN=$unset` must not turn somebody's command into the administrator's.
  if (environment.BUCKSLIP_TOKEN?.trim() === '')
    throw new Failure('BUCKSLIP_TOKEN is empty. Give a token, or unset it.');
  const token =
    settingIn(environment, 'TOKEN') ?? settingIn(environment, 'ADMIN_TOKEN') ?? (await keptToken(url, environment));
  return { url, token };
}

export async function connect(environment: Environment, givenUrl?: string): Promise<Api> {
  const { url, token } = await findServer(environment, givenUrl);
  return new Api(url, token);
}
