import type { Carrier } from './transport.ts';

export const discardingTransport = (): Carrier => ({
  send: async ({ to }) => ({ recipients: to.map((address) => ({ address, status: 'sent', reply: 'Discarded' })) }),
  probe: async () => undefined,
  async close() {},
});
