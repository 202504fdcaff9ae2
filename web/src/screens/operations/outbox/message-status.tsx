import type { Answer } from '../../../api/call.ts';
import { Badge, type Tone } from '../../../ui/feedback.tsx';

export type Message = Answer<'GET /outbox'>['messages'][number];
export type Status = Message['status'];
type Fate = Message['recipients'][number]['status'];

/** Those that need someone come first. */
export const STATUSES: Record<Status, [string, Tone]> = {
  failed: ['Failed', 'bad'],
  held: ['Held', 'warn'],
  queued: ['Queued', 'info'],
  sending: ['Sending', 'info'],
  sent: ['Sent', 'good'],
  cancelled: ['Cancelled', 'neutral'],
};

const FATES: Record<Fate, [string, Tone]> = {
  pending: ['Not tried', 'neutral'],
  sent: ['Accepted', 'good'],
  deferred: ['Put off', 'warn'],
  rejected: ['Rejected', 'bad'],
  unknown: ['May have arrived', 'warn'],
  bounced: ['Bounced', 'bad'],
  suppressed: ['Suppressed', 'bad'],
};

export const KINDS: Record<Message['kind'], string> = {
  request: 'Request',
  notice: 'Mail',
  alert: 'Alert',
  webhook: 'Webhook call',
};

export const isInDoubt = ({ recipients }: Message): boolean => recipients.some(({ status }) => status === 'unknown');

export const FateBadge = ({ fate }: { fate: Fate }) => <Badge tone={FATES[fate][1]}>{FATES[fate][0]}</Badge>;

export function StatusBadge({ message }: { message: Message }) {
  const [words, tone] = STATUSES[message.status];
  return (
    <>
      <Badge tone={tone}>{words}</Badge> {isInDoubt(message) && <FateBadge fate="unknown" />}
    </>
  );
}
