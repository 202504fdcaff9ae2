import { access, constants, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { v7 as timeOrderedId } from 'uuid';
import { messageOf } from '../../../model/problem.ts';
import type { Composed } from '../compose/compose.ts';
import type { Carrier, Delivery } from './transport.ts';

/** Each mail becomes one file in `dir/new`. The files hold live tokens, so they are private. */
export function maildirTransport(dir: string): Carrier {
  const root = resolve(dir);
  const running = new Set<Promise<Delivery>>();
  return {
    send(mail) {
      const delivery = deliver(root, mail).finally(() => running.delete(delivery));
      running.add(delivery);
      return delivery;
    },
    probe: () =>
      makeFolders(root)
        .then(() => access(join(root, 'new'), constants.W_OK))
        .then(
          () => undefined,
          (error: unknown) => cannotWrite(root, error),
        ),
    async close() {
      await Promise.all(running);
    },
  };
}

async function deliver(root: string, mail: Composed): Promise<Delivery> {
  const name = `${timeOrderedId()}.eml`;
  const draft = join(root, 'tmp', name);
  const trace = [`Return-Path: <${mail.from}>\r\n`, ...mail.to.map((address) => `Delivered-To: ${address}\r\n`)];
  try {
    await makeFolders(root);
    await writeDurably(draft, Buffer.concat([Buffer.from(trace.join('')), mail.raw]));
    await rename(draft, join(root, 'new', name));
    await syncFolder(join(root, 'new'));
    return { recipients: mail.to.map((address) => ({ address, status: 'sent', reply: `Saved as new/${name}` })) };
  } catch (error) {
    // The first error is the one worth reporting.
    await rm(draft, { force: true }).catch(() => undefined);
    return { fault: cannotWrite(root, error), offline: true };
  }
}

const cannotWrite = (root: string, error: unknown): string =>
  `Cannot write to the Maildir ${root}: ${messageOf(error)}`;

/** Done for every mail, since people empty a trial mailbox by deleting it. */
async function makeFolders(root: string): Promise<void> {
  for (const name of ['tmp', 'new', 'cur']) {
    const folder = join(root, name);
    const topmost = await mkdir(folder, { recursive: true, mode: 0o700 });
    for (let made = folder; topmost && made.length >= topmost.length; made = dirname(made)) {
      await syncFolder(dirname(made));
    }
  }
}

async function writeDurably(path: string, bytes: Buffer): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}
