import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export type Link = Awaited<ReturnType<typeof startLink>>;

/** The statement that commits a group of events is prepared under such a name. */
const COMMIT = /commit-\d|COMMIT;/;

/** A way to the database that can fail as networks do. */
export async function startLink(url: string) {
  const target = new URL(url);
  const pairs = new Set<{ near: Socket; far: Socket; isSilent: boolean }>();
  let state: 'up' | 'down' | 'silent' = 'up';
  let [commitsToCut, commitsCut] = [0, 0];

  const server = createServer({ allowHalfOpen: true }, (near) => {
    if (state === 'down') return void near.resetAndDestroy();
    const far = connect(Number(target.port), target.hostname);
    const pair = { near, far, isSilent: state === 'silent' };
    let isDoomed = false;
    const end = () => pair.isSilent || (near.destroySoon(), far.destroySoon(), pairs.delete(pair));
    pairs.add(pair);
    for (const socket of [near, far]) socket.setNoDelay().on('error', end).on('end', end).on('close', end);
    near.on('data', (bytes) => {
      if (pair.isSilent) return;
      if (commitsCut < commitsToCut && !isDoomed && COMMIT.test(bytes.toString('latin1'))) {
        isDoomed = true;
        commitsCut++;
      }
      far.write(bytes);
    });
    far.on('data', (bytes) => pair.isSilent || (isDoomed ? end() : near.write(bytes)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function cut(): void {
    state = 'down';
    for (const { near, far } of pairs) for (const socket of [near, far]) socket.destroy();
    pairs.clear();
  }

  return {
    url: Object.assign(new URL(url), { host: `127.0.0.1:${(server.address() as AddressInfo).port}` }).href,
    cut,
    /** Connections stay open, and carry nothing ever again. So do those that are made before `mend`. */
    silence(): void {
      state = 'silent';
      for (const pair of pairs) pair.isSilent = true;
    },
    /** The next commits reach the database, and the connection ends in place of the answer. */
    cutAtCommit: (count: number) => void (commitsToCut = commitsCut + count),
    commitsCut: () => commitsCut,
    mend: () => void (state = 'up'),
    close: () => (cut(), once(server.close(), 'close')),
  };
}
