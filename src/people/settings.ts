import type { SignInMethod } from '../model/user.ts';

export interface ProviderSettings {
  issuer: string;
  clientId: string;
  /** Undefined: a public client, which PKCE alone protects. */
  clientSecret: string | undefined;
}

export interface SignInSettings {
  methods: SignInMethod[];
  sessionMs: number;
  /** The networks whose X-Forwarded-For is believed. */
  trustedProxies: string[];
  provider: ProviderSettings | undefined;
}
