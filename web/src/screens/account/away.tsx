import type { Me } from '../../api/session.ts';
import { formatMoment } from '../../ui/format.tsx';

export type Delegation = NonNullable<Me['delegate']>;

const isPast = (moment: string) => Date.parse(moment) <= Date.now();

/** The user's delegation, if it is in force or has yet to start. */
export const delegationOf = ({ delegate }: Me): Delegation | undefined =>
  delegate && !(delegate.until && isPast(delegate.until)) ? delegate : undefined;

export function Away({ delegation: { to, from, until } }: { delegation: Delegation }) {
  const isLater = from !== undefined && !isPast(from);
  return (
    <>
      <strong>{to}</strong>{' '}
      {isLater ? `will be asked in your place from ${formatMoment(from)}` : 'is asked in your place'} until{' '}
      {until ? formatMoment(until) : 'you end it'}.
    </>
  );
}
