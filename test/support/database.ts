import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import pg from 'pg';
import { QUICK_START } from './quick-start.ts';

export interface FreshDatabase {
  url?: string;
  dataDir: string;
  remove(this: void): Promise<void>;
}

const ROOT = new URL('../../', import.meta.url);

/** Options for `openDatabase`: an empty database on the server at TEST_DATABASE_URL, or else an embedded one. */
export function freshDatabase(): Promise<FreshDatabase> {
  const server = process.env.TEST_DATABASE_URL;
  return server ? freshOnServer(server) : freshEmbedded();
}

export async function emptyFolder(): Promise<FreshDatabase> {
  const dataDir = await mkdtemp(join(tmpdir(), 'buckslip-test-'));
  return { dataDir, remove: () => rm(dataDir, { recursive: true, force: true }) };
}

export async function freshEmbedded(): Promise<FreshDatabase> {
  const folder = await emptyFolder();
  await cp(await template(), folder.dataDir, { recursive: true });
  return folder;
}

export async function freshOnServer(server: string, createOptions = ''): Promise<FreshDatabase & { url: string }> {
  const name = `buckslip_test_${randomUUID().replaceAll('-', '')}`;
  await runOnServer(server, `create database ${name} ${createOptions}`);
  const url = new URL(server);
  url.pathname = name;
  const folder = await emptyFolder();
  const remove = async () => {
    await runOnServer(server, `drop database if exists ${name} with (force)`);
    await folder.remove();
  };
  return { url: url.href, dataDir: folder.dataDir, remove };
}

export async function runOnServer(url: string, sql: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** A data folder just after initdb. It holds no schema, so only PGlite and the code that makes it can outdate it. */
async function template(): Promise<string> {
  const maker = new URL('src/store/database/data-folder.ts', ROOT);
  const hash = createHash('sha256')
    .update(await readFile(maker))
    .update(await readFile(new URL('node_modules/@electric-sql/pglite/package.json', ROOT)));
  const folder = fileURLToPath(new URL(`node_modules/.cache/buckslip/${hash.digest('hex').slice(0, 16)}`, ROOT));
  if (existsSync(folder)) return folder;

  const draft = `${folder}-${randomUUID()}`;
  await mkdir(draft, { recursive: true });
  const script = 'import(process.argv[1]).then((maker) => maker.prepareCluster(process.argv[2]))';
  await promisify(execFile)(process.execPath, ['--eval', script, maker.href, draft], { env: QUICK_START });
  await rename(draft, folder).catch(async (error) => {
    await rm(draft, { recursive: true });
    // Another run may have finished first.
    if (!existsSync(folder)) throw error;
  });
  return folder;
}
