import type { Composed } from '../compose/compose.ts';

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

export interface RecipientResult {
  address: string;
  /** `unknown`: the connection was lost after the message was handed over, so it may have arrived. */
  status: 'sent' | 'deferred' | 'rejected' | 'unknown';
  /** The server's words, or what went wrong where it said none. */
  reply: string;
  /** Where the recipients of one message took different transports: the name of this one's. */
  transport?: string;
  /** Others got their turn, but this one is `deferred` for a fault of the transport, or because that was busy. */
  untried?: 'fault' | 'busy';
}

export interface Fault {
  fault: string;
  /** No mail can go: it is not about this message or its sender. */
  offline?: boolean;
}

/**
 * A fault is the transport's own (unreachable, TLS, password, quota, our sender refused): nobody got the mail, and it
 * uses up no attempt. Nor does `busyMs`, by which a transport that has its fill asks for the mail again later.
 * Otherwise there is a result for each recipient, in the order of the envelope.
 */
export type Delivery = (Fault | { busyMs: number } | { recipients: RecipientResult[] }) & {
  /** The name of the transport that this came from. */
  transport?: string;
};

export interface Parcel extends Composed {
  folder?: string | null;
  /** Someone is waiting for it, so it goes ahead of bulk mail. */
  urgent?: boolean;
  /** It is in no queue, so it waits for a connection for as long as that takes. */
  unqueued?: boolean;
}

export interface Transport {
  /** Never throws, and never sends a message twice. */
  send(mail: Parcel): Promise<Delivery>;
  /** Waits for what is being sent, and lets go of any connections. */
  close(): Promise<void>;
}

/** A transport that does the sending itself. Its channel sees to turns, limits and signatures. */
export interface Carrier extends Transport {
  /** Why it could not take mail now, if it could not. It sends nothing, and never throws. */
  probe(): Promise<string | undefined>;
}
