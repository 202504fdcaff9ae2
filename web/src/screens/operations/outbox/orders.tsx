import { useMutation } from '@tanstack/react-query';
import { refresh } from '../../../api/hooks.ts';
import { Button } from '../../../ui/button.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { toastError } from '../../../ui/toast.tsx';
import type { Status } from './message-status.tsx';

export interface OutboxAction {
  verb: 'hold' | 'release' | 'cancel' | 'resend';
  now?: true;
  label: string;
  past: string;
  from: Status[];
  /** The text of the confirmation, for an action that cannot be undone. */
  effect?: string;
}

export const RESEND: OutboxAction = {
  verb: 'resend',
  label: 'Resend',
  past: 'queued again',
  from: ['failed', 'cancelled'],
  effect: 'Mail goes now, to those who did not get it.',
};

export const ACTIONS: OutboxAction[] = [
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

export function ActionButton({ action: { verb, label, effect }, what, inDoubt, perform }: ActionButtonProps) {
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
