import type { Delivery, RecipientResult } from './transport.ts';

/** What came of a message for some of its recipients. */
export interface Share {
  to: string[];
  delivery: Delivery;
}

export function resultsOf({ to, delivery }: Share): RecipientResult[] {
  const { transport } = delivery;
  if ('recipients' in delivery)
    return delivery.recipients.map((result) => ({ ...result, transport: result.transport ?? transport }));
  const [untried, reply] =
    'fault' in delivery ? ['fault' as const, delivery.fault] : ['busy' as const, 'The transport is busy'];
  return to.map((address) => ({ address, status: 'deferred', reply, transport, untried }));
}

/** One delivery out of several, of which the later count. It is a fault, or busy, only if nobody had their turn. */
export function merge(to: string[], shares: Share[]): Delivery {
  const deliveries = shares.map(({ delivery }) => delivery);
  const tried = deliveries.find((delivery) => 'recipients' in delivery);
  const whole = tried ?? deliveries.find((delivery) => 'busyMs' in delivery) ?? deliveries[0];
  if (whole && (!tried || shares.length === 1)) return whole;
  const results = new Map(shares.flatMap(resultsOf).map((result) => [result.address, result]));
  return { recipients: to.flatMap((address) => results.get(address) ?? []), transport: tried?.transport };
}
