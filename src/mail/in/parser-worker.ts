import { serveCalls } from '../../runtime/killable-worker.ts';
import { ReplyTokens } from '../tokens.ts';
import { asBuffer, type ThreadSettings, type Unread } from './parser.ts';
import { readMail } from './read.ts';
import { DNS_BUDGET_MS } from './senders/dns.ts';

const BASE_MS = 5000;
const MS_PER_MB = 1000;

const timeFor = (files: Uint8Array[]) => files.reduce((ms, { length }) => ms + (length / 2 ** 20) * MS_PER_MB, BASE_MS);

await serveCalls<ThreadSettings, never, unknown>(async (settings, watch) => {
  const tokens = new ReplyTokens(settings.secret);
  if (!('policy' in settings)) {
    return async (files: Uint8Array[]) => {
      watch(0, timeFor(files));
      return files.map((file) => tokens.maskBytes(asBuffer(file)));
    };
  }
  const reader = { tokens, policy: settings.policy };
  return (messages: Unread[]) => {
    watch(0, DNS_BUDGET_MS + timeFor(messages.map(({ raw }) => raw)));
    // Side by side, so that their waits for DNS overlap.
    return Promise.all(messages.map(({ raw, arrival }) => readMail(asBuffer(raw), arrival, reader)));
  };
});
