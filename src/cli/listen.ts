import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { messageOf, StartError } from '../model/problem.ts';

const REASONS: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'that is no address of this machine',
};

/** Gives the port, which the system picks if it was 0. `prefix` begins the names of the settings to blame. */
export async function listen(server: Server, { host, port }: { host: string; port: number }, prefix: string) {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new StartError(`Cannot listen on ${host}:${port}: ${reason}. Set ${prefix}PORT or ${prefix}HOST.`);
  }
  return (server.address() as AddressInfo).port;
}

/** Where this machine finds what listens on a host. */
export const reachable = (host: string): string => ({ '0.0.0.0': '127.0.0.1', '::': '::1' })[host] ?? host;

export const httpUrl = (host: string, port: number): string =>
  `http://${reachable(host).includes(':') ? `[${reachable(host)}]` : reachable(host)}:${port}`;
