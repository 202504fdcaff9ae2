/** Where a server is found unless the settings say otherwise. The server and its clients both go by these. */
export const DEFAULTS = { host: '127.0.0.1', port: 8025, smtpPort: 2525, dataDir: 'data' };

/** Where this machine finds what listens on a host. */
export const reachable = (host: string): string => ({ '0.0.0.0': '127.0.0.1', '::': '::1' })[host] ?? host;

export const httpUrl = (host: string, port: number): string =>
  `http://${reachable(host).includes(':') ? `[${reachable(host)}]` : reachable(host)}:${port}`;
