import { useMutation } from '@tanstack/react-query';
import { refresh } from '../../../api/hooks.ts';
import { Button } from '../../../ui/button.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { toastError } from '../../../ui/toast.tsx';
import type { Status } from './message-status.tsx';

export interface Order {
  verb: 'hold' | 'release' | 'cancel' | 'resend';
  now?: true;
  label: string;
  past: string;
  from: Status[];
  /** Said before an order that cannot be taken back. */
  effect?: string;
}

export const RESEND: Order = {
  verb: 'resend',
  label: 'Resend',
  past: 'queued again',
  from: ['failed', 'cancelled'],
  effect: 'Mail goes now, to those who did not get it.',
};

export const ORDERS: Order[] = [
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

interface OrderButtonProps {
  order: Order;
  /** "this message" or "3 messages". */
  what: string;
  /** Some of it may have arrived. */
  inDoubt: boolean;
  give(this: void): Promise<unknown>;
}

export function OrderButton({ order: { verb, label, effect }, what, inDoubt, give }: OrderButtonProps) {
  const { mutate, isPending } = useMutation({ mutationFn: give, onError: toastError, onSettled: () => void refresh() });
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
      look={sends ? undefined : 'danger'}
      harmless={sends}
      onConfirm={give}
    >
      {effect} {inDoubt && sends && 'Where an earlier attempt may have arrived, someone may get it twice.'}
    </ConfirmButton>
  );
}
