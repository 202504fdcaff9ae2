/** The address at which this machine reaches a listener. One on all interfaces is reached on loopback. */
export const reachable = (host: string): string => ({ '0.0.0.0': '127.0.0.1', '::': '::1' })[host] ?? host;

export const httpUrl = (host: string, port: number): string =>
  `http://${reachable(host).includes(':') ? `[${reachable(host)}]` : reachable(host)}:${port}`;
