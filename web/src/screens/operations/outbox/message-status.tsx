import type { ResponseOf } from '../../../api/call.ts';
import { Badge, type Tone } from '../../../ui/feedback.tsx';

export type Message = ResponseOf<'GET /outbox'>['messages'][number];
export type Status = Message['status'];
type RecipientStatus = Message['recipients'][number]['status'];

/** Statuses that need attention come first. */
export const STATUSES: Record<Status, [string, Tone]> = {
  failed: ['Failed', 'bad'],
  held: ['Held', 'warn'],
  queued: ['Queued', 'info'],
  sending: ['Sending', 'info'],
  sent: ['Sent', 'good'],
  cancelled: ['Cancelled', 'neutral'],
};

const RECIPIENT_STATUSES: Record<RecipientStatus, [string, Tone]> = {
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
  call: 'Call to a connection',
};

/** Whether a message or an incident of this kind is about HTTP, and not about mail. */
export const isCall = (kind: string): boolean => kind === 'webhook' || kind === 'call';

export const isInDoubt = ({ recipients }: Message): boolean => recipients.some(({ status }) => status === 'unknown');

export const RecipientBadge = ({ status }: { status: RecipientStatus }) => (
  <Badge tone={RECIPIENT_STATUSES[status][1]}>{RECIPIENT_STATUSES[status][0]}</Badge>
);

export function StatusBadge({ message }: { message: Message }) {
  const [words, tone] = STATUSES[message.status];
  return (
    <>
      <Badge tone={tone}>{words}</Badge> {isInDoubt(message) && <RecipientBadge status="unknown" />}
    </>
  );
}
