import type { Composed } from '../compose/compose.ts';

/** The result of a message for some of its recipients. */
export interface PartialResult {
  to: string[];
  delivery: SendResult;
}

export function resultsOf({ to, delivery }: PartialResult): RecipientResult[] {
  const { transport } = delivery;
  if ('recipients' in delivery)
    return delivery.recipients.map((result) => ({ ...result, transport: result.transport ?? transport }));
  const [untried, reply] =
    'fault' in delivery ? ['fault' as const, delivery.fault] : ['busy' as const, 'The transport is busy'];
  return to.map((address) => ({ address, status: 'deferred', reply, transport, untried }));
}

/** Merges results, of which the later ones count. The whole is a fault, or busy, only if no recipient was tried. */
export function merge(to: string[], shares: PartialResult[]): SendResult {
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
  /** The transport that this recipient's mail took, where the recipients of one message took different ones. */
  transport?: string;
  /** Others were tried, but this recipient was not, since the transport had a fault or was busy. */
  untried?: 'fault' | 'busy';
}

export interface TransportFault {
  fault: string;
  /** No mail at all can go: the fault has nothing to do with this message or its sender. */
  offline?: boolean;
}

/**
 * A fault lies with the transport (unreachable, TLS, password, quota, our sender refused): nobody got the mail, and it
 * uses up no attempt. Nor does `busyMs`, by which a busy transport asks for the mail again later. Otherwise there is a
 * result for each recipient, in the order of the envelope.
 */
export type SendResult = (TransportFault | { busyMs: number } | { recipients: RecipientResult[] }) & {
  /** The name of the transport that this came from. */
  transport?: string;
};

export interface MailToSend extends Composed {
  folder?: string | null;
  /** Someone is waiting for it, so it goes ahead of bulk mail. */
  urgent?: boolean;
  /** It is in no queue, so it waits for a connection for as long as that takes. */
  unqueued?: boolean;
}

export interface Transport {
  /** Never throws, and never sends a message twice. */
  send(mail: MailToSend): Promise<SendResult>;
  /** Waits for what is being sent, and lets go of any connections. */
  close(): Promise<void>;
}

/** A transport that does the sending itself. Its `Channel` adds the limits, the signatures and the health check. */
export interface TransportDriver extends Transport {
  /** Why it could not take mail now, if it could not. It sends nothing, and never throws. */
  probe(): Promise<string | undefined>;
}
