import type { Composed } from '../compose/compose.ts';

export interface RecipientResult {
  address: string;
  /** `unknown`: the connection was lost after the message was handed over, so it may have arrived. */
  status: 'sent' | 'deferred' | 'rejected' | 'unknown';
  /** The server's words, or what went wrong where it said none. */
  reply: string;
}

/**
 * A fault is the transport's own (unreachable, TLS, password, quota, our sender refused): nobody got the mail, and it
 * uses up no attempt. Nor does `busyMs`, by which a transport that has its fill asks for the mail again later.
 * Otherwise there is a result for each recipient, in the order of the envelope.
 */
export type Delivery = ({ fault: string } | { busyMs: number } | { recipients: RecipientResult[] }) & {
  /** The name of the transport that this came from. */
  transport?: string;
};

export interface Parcel extends Composed {
  folder?: string | null;
  /** Someone is waiting for it, so it goes ahead of bulk mail. */
  urgent?: boolean;
}

export interface Transport {
  /** Never throws, and never sends a message twice. */
  send(mail: Parcel): Promise<Delivery>;
  /** Waits for what is being sent, and lets go of any connections. */
  close(): Promise<void>;
}
