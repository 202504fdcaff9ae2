/** Where a server is found unless the settings say otherwise. The server and its clients both go by these. */
export const DEFAULTS = { host: '127.0.0.1', port: 8025, smtpPort: 2525, dataDir: 'data' };
