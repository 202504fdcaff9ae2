import { timingSafeEqual } from 'node:crypto';
import { Refusal } from '../model/problem.ts';
import { actorOf, type Actor } from '../model/user.ts';
import { sha256 } from '../runtime/hash.ts';
import type { ApiParts } from './route.ts';

/** Gives a function that finds who an Authorization header stands for. */
export function createSignIn({ admin, registry, clock }: ApiParts): (header: string | undefined) => Promise<Actor> {
  const adminHash = Buffer.from(sha256(admin.token));

  /** Whoever holds the server's own token is an administrator whatever the directory says, so nobody is locked out. */
  async function operator(): Promise<Actor> {
    const { email, aliases, roles } = (await registry.user(admin.email)) ?? { ...admin, aliases: [], roles: [] };
    return { email, aliases, roles: [...new Set([...roles, 'admin'])], credential: { kind: 'setting' } };
  }

  return async (header) => {
    const secret = /^Bearer +(\S+)$/i.exec(header ?? '')?.[1];
    if (!secret) throw new Refusal('unauthorized', 'Send the header "Authorization: Bearer TOKEN".');
    const hash = sha256(secret);
    if (timingSafeEqual(Buffer.from(hash), adminHash)) return operator();

    const token = await registry.token(hash);
    if (!token) throw new Refusal('unauthorized', 'The token is unknown, or was revoked.');
    if (token.expiresAt && token.expiresAt.getTime() <= clock())
      throw new Refusal('unauthorized', 'The token has expired.');
    const user = await registry.user(token.email);
    if (!user?.active) throw new Refusal('unauthorized', 'The account is deactivated.');
    return actorOf(user, { kind: 'token', id: token.id, issuedBy: token.issuedBy });
  };
}

export function requireRole(actor: Actor, roles: readonly string[]): void {
  if (roles.some((role) => actor.roles.includes(role))) return;
  throw new Refusal('forbidden', `This needs the role ${roles.join(' or ')}.`);
}
