import { storableText } from '../../model/json.ts';
import type { Automatic } from '../../model/message.ts';
import { addressesIn, messageIdsIn } from './fields.ts';
import { Head } from './head.ts';
import { bytesOf, type Part } from './parts.ts';

/** A delivery report (RFC 3464) or a read receipt (RFC 8098). */
export interface Report {
  /** Of the mail that is reported on. */
  messageIds: string[];
  /** Only `Action: failed`: a delay is no failure. */
  failures: { recipient: string | null; reason: string }[];
}

// The `global` types are those of RFC 6533.
const STATUS = /^message\/(?:global-)?(?:delivery-status|disposition-notification)$/;
const RETURNED = /^(?:message\/(?:rfc822|global)|text\/rfc822)(?:-headers)?$/;

const MAX_STATUS_BYTES = 256 * 1024;
const MAX_REASON_LENGTH = 1000;

export async function readReport(head: Head, parts: Part[], automatic: Automatic | null): Promise<Report | null> {
  // Some servers write the status fields into the text of a bounce, or break the MIME around them.
  const text = automatic?.kind === 'bounce' ? parts.find(({ children }) => children.length === 0) : undefined;
  const status = automatic && (parts.find(({ type }) => STATUS.test(type)) ?? text);
  if (!status) return null;
  const blocks = blocksOf(await bytesOf(status));
  if (status === text && !blocks.some((block) => block.has('action'))) return null;

  const returned = parts.find(({ type }) => RETURNED.test(type));
  const returnedHead = returned ? new Head(await bytesOf(returned)) : blocks.find((block) => block.has('message-id'));
  const named = [returnedHead?.get('message-id'), ...blocks.map((block) => block.get('original-message-id'))];
  const ids = [...new Set(named.flatMap((value) => messageIdsIn(value)))];
  return {
    // Not References, which names earlier mail of the thread too.
    messageIds: ids.length > 0 ? ids : messageIdsIn(head.get('in-reply-to')),
    failures: blocks.filter((block) => /^failed\b/i.test(block.get('action') ?? '')).map(failureOf),
  };
}

/** One block of fields for the message, then one for each recipient (RFC 3464 §2.1). */
const blocksOf = (status: Buffer): Head[] =>
  status
    .toString('latin1', 0, MAX_STATUS_BYTES)
    .split(/\n\r?\n/)
    .map((block) => block.trim())
    .filter(Boolean)
    .map((block) => new Head(Buffer.from(block, 'latin1')));

function failureOf(block: Head): Report['failures'][number] {
  // The original recipient is the address that we wrote to, before any forwarding.
  const [recipient = null] = ['original-recipient', 'final-recipient'].flatMap((name) =>
    addressesIn(withoutType(block.get(name))),
  );
  const reason = withoutType(block.get('diagnostic-code')) || block.get('status') || 'no reason given';
  return { recipient, reason: storableText(reason.replace(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH)) };
}

/** `rfc822; ann@example.com`, `smtp; 550 …` (RFC 3464 §2.1.2). */
const withoutType = (value = ''): string => value.replace(/^[\w-]+\s*;\s*/, '');
