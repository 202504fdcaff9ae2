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

/** What one check came to. */
export interface Verdict {
  verified: boolean;
  detail: string;
}

export const verified = (detail: string): Verdict => ({ verified: true, detail });
export const unverified = (detail: string): Verdict => ({ verified: false, detail });
