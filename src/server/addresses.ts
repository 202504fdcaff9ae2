/** Where this machine finds what listens on a host. */
export const reachable = (host: string): string => ({ '0.0.0.0': '127.0.0.1', '::': '::1' })[host] ?? host;

export const httpUrl = (host: string, port: number): string =>
  `http://${reachable(host).includes(':') ? `[${reachable(host)}]` : reachable(host)}:${port}`;
