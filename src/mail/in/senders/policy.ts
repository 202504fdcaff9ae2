import { Resolver } from 'node:dns/promises';

/** Answers as `dns.promises.resolve` does, and rejects with its error codes. */
export type DnsResolver = (name: string, type: string) => Promise<string[] | string[][]>;

/** The time for all the look-ups of one message together. */
export const DNS_BUDGET_MS = 5000;

/** Gives `work` a resolver whose look-ups all time out once the budget is spent, including those begun later. */
export async function withinDnsBudget<T>(
  resolver: DnsResolver | undefined,
  work: (resolve: DnsResolver) => Promise<T>,
): Promise<T> {
  const system = new Resolver({ timeout: 1500, tries: 2 });
  const resolve = resolver ?? (system.resolve.bind(system) as DnsResolver);
  let timer: NodeJS.Timeout | undefined;
  let deadline: Promise<never> | undefined;
  try {
    return await work((name, type) => {
      deadline ??= new Promise((_, reject) => {
        timer = setTimeout(() => reject(Object.assign(new Error('DNS timeout'), { code: 'ETIMEOUT' })), DNS_BUDGET_MS);
      });
      return Promise.race([deadline, resolve(name, type)]);
    });
  } finally {
    clearTimeout(timer);
    system.cancel();
  }
}

export interface RelayPolicy {
  mode: 'relay';
  /** The name that the relay gives itself in Authentication-Results. Not needed with `microsoftTenant`. */
  authservId?: string;
  /** Addresses, or ranges in CIDR notation. */
  trustedRelays: string[];
  /** The id of the Microsoft 365 tenant that relays our mail, if one does. */
  microsoftTenant?: string;
}

export type SenderPolicy = { mode: 'token' } | { mode: 'dmarc' } | RelayPolicy;

/** The result of one check of a sender. */
export interface SenderCheck {
  verified: boolean;
  detail: string;
}

export const verified = (detail: string): SenderCheck => ({ verified: true, detail });
export const unverified = (detail: string): SenderCheck => ({ verified: false, detail });
