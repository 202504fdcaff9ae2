import { Refusal } from '../model/problem.ts';
import { OPERATOR, type Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import { administer } from '../administration/administer.ts';
import { newSecret } from './credentials.ts';
import type { Proof } from './sessions.ts';
import { deleteLinksOf, findLink, saveLink } from '../store/credentials.ts';
import { findUsers } from '../store/users.ts';
import type { ApiParts } from '../api/route.ts';
import { WINDOW_MS } from './throttle.ts';

export const LINK_PATH = '/api/sign-in/link';
export const LINK_LIFE_MS = WINDOW_MS;
/** No other secret has a dot. The mark is hashed with the rest, so it can be neither added nor taken off. */
const SERVER_MARK = 'server.';

export const isByMail = (secret: string): boolean => !secret.startsWith(SERVER_MARK);

export const linkUrl = (url: string, secret: string) => `${url}${LINK_PATH}?secret=${secret}`;

export type LinkParts = Pick<
  ApiParts,
  'db' | 'registry' | 'sealer' | 'clock' | 'log' | 'domain' | 'url' | 'privilegedAuthors'
>;

/** A link for whoever holds the server's own token, to that token's account. It ends the account's earlier links. */
export function issueServerLink(parts: LinkParts, actor: Actor) {
  const [{ email }, secret] = [actor, SERVER_MARK + newSecret()];
  return administer(parts, actor, async ({ trx, now, audit }) => {
    if (!(await findUsers(trx, [email])).get(email)?.active) {
      throw new Refusal('conflict', `The account ${email} is deactivated. "buckslip users recover" restores it.`);
    }
    const expiresAt = new Date(now.getTime() + LINK_LIFE_MS);
    await deleteLinksOf(trx, [email]);
    await saveLink(trx, { email, next: '/', issuedBy: OPERATOR, expiresAt }, sha256(secret));
    audit('sign-in-link', email, { expiresAt });
    return { email, url: linkUrl(parts.url, secret), expiresAt };
  });
}

/** Undefined where the link is unknown, used or too old. Looking uses nothing up. */
export async function linkProof({ db, clock }: LinkParts, secret: string) {
  const link = await findLink(db, sha256(secret), new Date(clock()));
  const user = link && (await findUsers(db, [link.email])).get(link.email);
  if (!link || !user) return undefined;
  const redeem: Proof['redeem'] = async ({ trx, now }) => {
    if (!(await findLink(trx, sha256(secret), now))) throw new Refusal('unauthorized', 'The link has been used.');
    await deleteLinksOf(trx, [user.email]);
  };
  return {
    user,
    method: isByMail(secret) ? 'mail' : 'server',
    issuedBy: link.issuedBy,
    redeem,
    next: link.next,
  } as const;
}
