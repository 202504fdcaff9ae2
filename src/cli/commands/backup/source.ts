import { once } from 'node:events';
import { existsSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { withDatabase, type DatabaseLocation } from '../../../backup/place.ts';
import { writeBackup, type Receiver } from '../../../backup/write.ts';
import type { Problem } from '../../../model/problem.ts';
import { createLog } from '../../../runtime/log.ts';
import { clusterIn } from '../../../store/database/data-folder.ts';
import { reasonOf } from '../../../store/database/errors.ts';
import { lockFolder } from '../../../store/database/folder-lock.ts';
import { ApiFailure } from '../../client/api.ts';
import { findServer } from '../../client/connect.ts';
import { Failure } from '../../client/failure.ts';
import { localSite } from '../../client/local-site.ts';
import type { Environment } from '../../../server/settings.ts';

export const placeIn = (environment: Environment): DatabaseLocation => ({
  url: environment.DATABASE_URL?.trim() || undefined,
  dataDir: localSite(environment).dataDir,
});

/** Not by fetch, which gives up after five minutes. A large site can take longer to copy. */
async function download<T>({ url, token }: { url: string; token: string }, receive: Receiver<T>): Promise<T> {
  const { request } = url.startsWith('https:') ? https : http;
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}` }, agent: false };
  const [response] = (await once(request(`${url.replace(/\/+$/, '')}/api/backup`, options).end(), 'response').catch(
    (error: unknown) => {
      throw new Failure(`No answer from ${url}: ${reasonOf(error)}. Give the server's address with --url.`);
    },
  )) as [IncomingMessage];
  if (response.statusCode !== 200) {
    const problem = (await json(response).catch(() => undefined)) as Problem | undefined;
    throw problem?.detail
      ? new ApiFailure(problem)
      : new Failure(`${url} answered with status ${response.statusCode}.`);
  }
  async function* bytes() {
    try {
      yield* response as AsyncIterable<Buffer>;
    } catch {
      throw new Failure('The server broke off the backup. Its log says why.');
    }
  }
  return receive(bytes()).finally(() => response.destroy());
}

async function isInUse(dataDir: string): Promise<boolean> {
  try {
    (await lockFolder(dataDir))();
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code) throw error;
    return true;
  }
}

/** Reads the database itself where it can. An embedded one that a server has open is reached through that server. */
export async function takeBackup<T>(environment: Environment, url: string | undefined, receive: Receiver<T>) {
  if (url) return download(await findServer(environment, url), receive);
  const place = placeIn(environment);
  if (!place.url) {
    if (!existsSync(clusterIn(place.dataDir))) {
      throw new Failure(`There is no database in ${place.dataDir}. Set BUCKSLIP_DATA or DATABASE_URL, or give --url.`);
    }
    if (await isInUse(place.dataDir))
      return download(await findServer(environment, localSite(environment).url), receive);
  }
  return withDatabase(place, createLog('error'), (db) => writeBackup(db, Date.now, receive));
}
