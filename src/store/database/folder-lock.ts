import { createHash, randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';

type Unlock = () => void;

/**
 * These take about a second in all, which lets a process that was just killed vanish, and competing ones fall out of
 * step.
 */
const ATTEMPTS = 40;

/** A socket's path holds 103 bytes on macOS, of which the name takes 17. */
const MAX_FOLDER_BYTES = 86;

/**
 * Keeps other processes out of a folder. The lock is a listening socket, which the kernel closes however its process
 * ends. Unlike a process ID, that means the same in every container on the machine, and after a reboot.
 */
export async function lockFolder(folder: string): Promise<Unlock> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const unlock = await (process.platform === 'win32' ? claimPipe(folder) : claimSocket(join(folder, 'lock')));
    if (unlock) return unlock;
    await pause(randomInt(5, 45));
  }
  throw new Error('another Buckslip process is using it. Stop that one, or choose another folder with BUCKSLIP_DATA');
}

/** Windows gives a pipe's name to one process at a time. */
async function claimPipe(folder: string): Promise<Unlock | undefined> {
  const name = createHash('sha256').update(fs.realpathSync.native(folder)).digest('hex');
  try {
    const server = await listen(`\\\\.\\pipe\\buckslip-${name}`);
    return () => server.close();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}

/**
 * A dead socket's file stays, and cannot be replaced atomically. So each claimant listens under a name of its own and
 * only then looks for others. Of two rivals, the later to look must see the earlier: both may lose, but never both win.
 */
async function claimSocket(locks: string): Promise<Unlock | undefined> {
  fs.mkdirSync(locks, { recursive: true, mode: 0o700 });
  const mine = randomBytes(8).toString('hex');
  const remove = (name: string) => fs.rmSync(join(locks, name), { force: true });
  return withShortPath(locks, async (path) => {
    const server = await listen(join(path, mine));
    const unlock = () => {
      server.close();
      remove(mine);
    };
    const others = fs.readdirSync(locks).filter((name) => name !== mine);
    const alive = await Promise.all(others.map((name) => isListening(join(path, name))));
    // An earlier winner may have swept this socket away in the instant between its creation and its listening.
    if (alive.includes(true) || !fs.existsSync(join(locks, mine))) {
      unlock();
      return undefined;
    }
    others.forEach(remove);
    return unlock;
  });
}

async function withShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return use(folder);
  // Not TMPDIR, which may itself be long.
  const link = `/tmp/buckslip-${randomBytes(8).toString('hex')}`;
  fs.symlinkSync(folder, link);
  try {
    return await use(link);
  } finally {
    fs.unlinkSync(link);
  }
}

async function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).listen({ path, exclusive: true });
  await once(server, 'listening');
  return server.unref();
}

/** An unknown error counts as listening, so that a lock is never taken from a live process. */
async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}
