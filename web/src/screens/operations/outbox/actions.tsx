import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call, type ResponseOf } from '../../../api/call.ts';
import { refresh } from '../../../api/hooks.ts';
import { addressError } from '../../../settings/fields.tsx';
import { Button } from '../../../ui/button.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Form } from '../../../ui/form.tsx';
import { counted, formatCount } from '../../../ui/format.tsx';
import { ListInput } from '../../../ui/list-input.tsx';
import { toast, toastError } from '../../../ui/toast.tsx';
import type { Filter } from './filters.tsx';
import { isInDoubt, type Message, type Status } from './message-status.tsx';

interface OutboxAction {
  verb: 'hold' | 'release' | 'cancel' | 'resend';
  now?: true;
  label: string;
  past: string;
  from: Status[];
  /** The text of the confirmation, for an action that cannot be undone. */
  effect?: string;
}

const RESEND: OutboxAction = {
  verb: 'resend',
  label: 'Resend',
  past: 'queued again',
  from: ['failed', 'cancelled'],
  effect: 'Mail goes now, to those who did not get it.',
};

const ACTIONS: OutboxAction[] = [
  { verb: 'hold', label: 'Hold', past: 'held', from: ['queued'] },
  {
    verb: 'release',
    label: 'Release',
    past: 'released',
    from: ['held'],
    effect: 'Mail goes at its send time, or now if that has passed.',
  },
  {
    verb: 'release',
    now: true,
    label: 'Send now',
    past: 'hurried',
    from: ['held', 'queued'],
    effect: 'Mail goes now, whatever its send time.',
  },
  RESEND,
  {
    verb: 'cancel',
    label: 'Cancel sending',
    past: 'cancelled',
    from: ['queued', 'held', 'failed'],
    effect: 'No more attempts are made, and any incident about it is closed.',
  },
];

interface ActionButtonProps {
  action: OutboxAction;
  /** "this message" or "3 messages". */
  what: string;
  /** Whether an earlier attempt may have been delivered. */
  inDoubt: boolean;
  perform(this: void): Promise<unknown>;
}

function ActionButton({ action: { verb, label, effect }, what, inDoubt, perform }: ActionButtonProps) {
  const { mutate, isPending } = useMutation({
    mutationFn: perform,
    onError: toastError,
    onSettled: () => void refresh(),
  });
  if (!effect)
    return (
      <Button busy={isPending} onClick={() => mutate()}>
        {label}
      </Button>
    );
  const sends = verb !== 'cancel';
  return (
    <ConfirmButton
      action={label}
      title={`${label}: ${what}?`}
      variant={sends ? undefined : 'danger'}
      harmless={sends}
      onConfirm={perform}
    >
      {effect} {inDoubt && sends && 'Where an earlier attempt may have arrived, someone may get it twice.'}
    </ConfirmButton>
  );
}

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

interface BulkActionsProps {
  chosen: Message[];
  /** The rows that are shown, and the filter that selected them. */
  list: { rows: Message[]; filter: Filter; status?: Status };
  counts?: ResponseOf<'GET /outbox/counts'>;
  onDone(this: void): void;
}

function reportResult({ past }: OutboxAction, { changed, sending, more }: ResponseOf<'POST /outbox/hold'>): void {
  const words = [
    `${counted(changed, 'message')} ${past}.`,
    sending.length > 0 &&
      `${formatCount(sending.length)} had left already, and will be ${past} only if they come back.`,
    more && 'There are more, so do it again.',
  ];
  toast(words.filter(Boolean).join(' '), changed === 0 || words[1] || more ? 'warn' : 'good');
}

export function BulkActions({ chosen, list, counts, onDone }: BulkActionsProps) {
  const [all, setAll] = useState<{ until: string; matching: number }>();
  const matching = (list.status && list.status !== 'sent' && counts?.[list.status]) || 0;
  // "Select all" must not include mail that was queued after the list was loaded.
  const until = new Date(Math.max(...list.rows.map(({ createdAt }) => Date.parse(createdAt))) + 1).toISOString();

  const selectionOf = (messages: Message[]) =>
    all ? { ...list.filter, status: list.status, until: all.until } : { ids: messages.map(({ id }) => id) };

  function button(action: OutboxAction) {
    const messages = chosen.filter(({ status, digest }) => !digest && action.from.includes(status));
    async function perform(): Promise<void> {
      reportResult(
        action,
        await call(`POST /outbox/${action.verb}`, { body: { ...selectionOf(messages), now: action.now } }),
      );
      onDone();
    }
    const what = counted(all?.matching ?? messages.length, 'message');
    return (
      messages.length > 0 && (
        <ActionButton
          key={action.label}
          inDoubt={Boolean(all) || messages.some(isInDoubt)}
          {...{ action, what, perform }}
        />
      )
    );
  }

  return (
    <div className="card row outbox-bar" role="group" aria-label="Selected messages">
      <strong className="grow">{all ? `All ${formatCount(all.matching)}` : formatCount(chosen.length)} selected</strong>
      {matching > chosen.length && !all && (
        <Button variant="quiet" onClick={() => setAll({ until, matching })}>
          Select all {formatCount(matching)}
        </Button>
      )}
      {ACTIONS.map(button)}
      <Button variant="quiet" onClick={onDone}>
        Clear
      </Button>
    </div>
  );
}
