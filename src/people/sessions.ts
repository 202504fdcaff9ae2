import { administer, administerUnchecked, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { Refusal } from '../model/problem.ts';
import { actorOf, type Actor, type SignInMethod, type User } from '../model/user.ts';
import { newId, sha256 } from '../runtime/crypto.ts';
import {
  deleteCountersBefore,
  deleteLinksBefore,
  deleteSessionsBefore,
  endSession,
  saveSession,
  type StoredSession,
} from '../store/credentials.ts';
import { findUsers } from '../store/users.ts';
import { newSecret } from './credentials.ts';

export interface ProviderSettings {
  issuer: string;
  clientId: string;
  /** It is undefined for a public client, which PKCE alone protects. */
  clientSecret: string | undefined;
}

export interface SignInSettings {
  methods: SignInMethod[];
  sessionMs: number;
  /** The networks whose X-Forwarded-For is believed. */
  trustedProxies: string[];
  provider: ProviderSettings | undefined;
}

const REMEMBER_NETWORKS_MS = 30 * 24 * 3600_000;

/** The result of a successful check of a password, a link or an identity at the provider. */
export interface SignInProof extends Pick<StoredSession, 'method' | 'issuedBy'> {
  user: User;
  /**
   * Uses the proof up, or throws if it is no longer valid. It runs under the site's lock, so no credential changes
   * meanwhile.
   */
  redeem(this: void, work: AdminWork): Promise<void>;
}

export const sessionActor = (user: User, { id, method, issuedBy }: Pick<StoredSession, 'id' | 'method' | 'issuedBy'>) =>
  actorOf(user, { kind: 'session', id, method, issuedBy });

export function openSession(
  parts: AdminParts,
  { user, method, issuedBy, redeem }: SignInProof,
  { network, lifeMs }: { network: string; lifeMs: number },
): Promise<{ session: StoredSession; secret: string }> {
  const { email } = user;
  const id = newId();
  const secret = newSecret();
  return administerUnchecked(parts, sessionActor(user, { id, method, issuedBy }), async (work) => {
    const { trx, now, audit } = work;
    if (!(await findUsers(trx, [email])).get(email)?.active) {
      throw new Refusal('unauthorized', 'The account is deactivated.');
    }
    await redeem(work);
    const expiresAt = new Date(now.getTime() + lifeMs);
    const session = { id, email, method, issuedBy, network, createdAt: now, expiresAt };
    await saveSession(trx, session, sha256(secret));
    audit('sign-in', email, { network, expiresAt });
    return { session, secret };
  });
}

export function closeSession(parts: AdminParts, actor: Actor, email: string, id: string): Promise<void> {
  return administer(parts, actor, async ({ trx, audit }) => {
    if (!(await endSession(trx, email, id))) throw new Refusal('not_found', 'There is no such session.');
    audit('sign-out', email, { id });
  });
}

export async function forgetOldSignIns({ db, clock }: AdminParts): Promise<void> {
  await deleteSessionsBefore(db, new Date(clock() - REMEMBER_NETWORKS_MS));
  await deleteLinksBefore(db, new Date(clock()));
  await deleteCountersBefore(db, new Date(clock()));
}
