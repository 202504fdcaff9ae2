import type { Fate } from '../../store/outbox/outbox.ts';

/** RFC 3463 §3.2 (bad or moved mailbox), RFC 7505 §4.1 and Exchange (5.1.10), and the words of servers without codes. */
const NO_MAILBOX =
  /(?<![\d.])5\.1\.(1|6|10)(?![\d.])|no such (user|mailbox|recipient)|(user|recipient) unknown|unknown (user|recipient)|(user|mailbox|recipient|account) (does not exist|not found)/i;

export function isNoSuchMailbox({ status, reply }: Fate): boolean {
  if (status !== 'rejected' && status !== 'bounced') return false;
  const words = reply.split(' ').filter((word) => !word.includes('@'));
  return NO_MAILBOX.test(words.join(' ')) && !words.some((word) => /^sender\b/i.test(word));
}
