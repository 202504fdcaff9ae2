import { storableText } from '../../../model/json.ts';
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

const MAX_STATUS_BYTES = 1024 * 1024;
const MAX_REASON_LENGTH = 1000;

export async function readReport(head: Head, parts: Part[]): Promise<Report | null> {
  const status = parts.find(({ type }) => STATUS.test(type));
  if (!status) return null;
  const blocks = blocksOf(await bytesOf(status));
  const returned = parts.find(({ type }) => RETURNED.test(type));
  const ids = [
    returned && new Head(await bytesOf(returned)).last('message-id'),
    ...blocks.map((block) => block.last('original-message-id')),
  ].flatMap((value) => messageIdsIn(value));
  return {
    // Not References, which names earlier mail of the thread too.
    messageIds: [...new Set([...ids, ...(ids.length > 0 ? [] : messageIdsIn(head.last('in-reply-to')))])],
    failures: blocks.filter((block) => /^failed\b/i.test(block.last('action') ?? '')).map(failureOf),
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
    addressesIn(withoutType(block.last(name))),
  );
  const reason = withoutType(block.last('diagnostic-code')) || block.last('status') || 'no reason given';
  return { recipient, reason: storableText(reason.replace(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH)) };
}

/** `rfc822; ann@example.com`, `smtp; 550 …` (RFC 3464 §2.1.2). */
const withoutType = (value = ''): string => value.replace(/^[\w-]+\s*;\s*/, '');
