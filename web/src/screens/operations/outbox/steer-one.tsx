import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call } from '../../../api/call.ts';
import { addressError } from '../../../settings/fields.tsx';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Form } from '../../../ui/form.tsx';
import { ListInput } from '../../../ui/list-input.tsx';
import { toast } from '../../../ui/toast.tsx';
import { isInDoubt, type Message } from './message-status.tsx';
import { ActionButton, ACTIONS, RESEND, type OutboxAction } from './orders.tsx';

const HEADERS = { to: 'To', cc: 'Cc', bcc: 'Bcc' };
const RESEND_TO_ALL: OutboxAction = {
  ...RESEND,
  from: ['sent'],
  effect: 'Everyone has it already, and gets it a second time.',
};

function Readdress({ message, onClose }: { message: Message; onClose(this: void): void }) {
  const reached = message.recipients.filter(({ status }) => status === 'sent').map(({ address }) => address);
  const missed = (addresses: string[]) => addresses.filter((address) => !reached.includes(address));
  const form = useForm({ defaultValues: { to: missed(message.to), cc: missed(message.cc), bcc: missed(message.bcc) } });
  const needsTo = missed(message.to).length === message.to.length;
  async function resend({ to, cc, bcc }: Record<keyof typeof HEADERS, string[]>): Promise<void> {
    // The API refuses an empty `to`, and would use the old addresses again if it were left out.
    const body = { to: to.length > 0 ? to : message.to.filter((address) => reached.includes(address)), cc, bcc };
    await call('POST /outbox/:id/resend', { params: { id: message.id }, body });
    toast('The message was queued for the new addresses.');
    onClose();
  }
  return (
    <Dialog title="Send it to other addresses" onClose={onClose}>
      <p className="muted">
        It goes now, to these addresses only.{reached.length > 0 && ' Those who have it get no second copy.'}
      </p>
      <Form form={form} submit="Send" onSubmit={resend} onCancel={onClose}>
        {Object.entries(HEADERS).map(([name, label]) => (
          <ListInput key={name} {...{ name, label }} required={name === 'to' && needsTo} errorOf={addressError} />
        ))}
      </Form>
    </Dialog>
  );
}

export function MessageActions({ message }: { message: Message }) {
  const { id, kind, status, digest } = message;
  const [isReaddressing, setReaddressing] = useState(false);
  async function perform({ verb, now, past }: OutboxAction): Promise<void> {
    await call(`POST /outbox/:id/${verb}`, { params: { id }, body: { now } });
    toast(`The message was ${past}.`);
  }
  if (digest) return null;
  return (
    <>
      {(kind === 'notice' || kind === 'alert') && status !== 'sending' && (
        <Button onClick={() => setReaddressing(true)}>Readdress</Button>
      )}
      {[RESEND_TO_ALL, ...ACTIONS]
        .filter(({ from }) => from.includes(status))
        .map((action) => (
          <ActionButton
            key={action.label}
            action={action}
            what="this message"
            inDoubt={isInDoubt(message)}
            perform={() => perform(action)}
          />
        ))}
      {isReaddressing && <Readdress message={message} onClose={() => setReaddressing(false)} />}
    </>
  );
}
