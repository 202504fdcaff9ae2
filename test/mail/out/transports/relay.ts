import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** Passes bytes to and from a port on loopback, and can lose the connection at a chosen point. */
export async function startRelay(port: number) {
  let cue: RegExp | undefined;
  const forward = (from: Socket, to: Socket) => {
    from.on('data', (bytes) => {
      if (!cue?.test(bytes.toString())) return void to.write(bytes);
      cue = undefined;
      from.destroy();
    });
    from.on('error', () => to.destroy()).on('close', () => to.destroy());
  };
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Drops the next bytes that match, in either direction, and the connection with them. */
    cutAt: (pattern: RegExp) => void (cue = pattern),
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}
