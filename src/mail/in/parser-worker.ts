import { serveCalls } from '../../runtime/killable-worker.ts';
import { ReplyTokens } from '../tokens.ts';
import type { ParserSettings, Unread } from './parser.ts';
import { readMail, type ReadMail } from './read.ts';
import { DNS_BUDGET_MS } from './senders/dns.ts';

const BASE_MS = 5000;
const MS_PER_MB = 1000;

await serveCalls<ParserSettings, Unread[], ReadMail[]>(async ({ secret, policy }, watch) => {
  const reader = { tokens: new ReplyTokens(secret), policy };
  return (messages) => {
    const megabytes = messages.reduce((sum, { raw }) => sum + raw.length / 2 ** 20, 0);
    watch(0, BASE_MS + DNS_BUDGET_MS + megabytes * MS_PER_MB);
    // Side by side, so that their waits for DNS overlap.
    return Promise.all(
      messages.map(({ raw, arrival }) =>
        readMail(Buffer.from(raw.buffer, raw.byteOffset, raw.length), arrival, reader),
      ),
    );
  };
});
