import { folderAt } from '../../mail/addresses.ts';
import { compose } from '../../mail/out/compose/compose.ts';
import type { Transport } from '../../mail/out/transports/transport.ts';
import { messageOf, Refusal } from '../../model/problem.ts';
import { OPERATOR, type Actor } from '../../model/user.ts';
import { sha256 } from '../../runtime/hash.ts';
import { newId } from '../../runtime/id.ts';
import { administer } from '../../sinks/administration/administer.ts';
import { newSecret } from '../../sinks/administration/credentials.ts';
import type { Proof } from '../../sinks/administration/sessions.ts';
import { readBody } from '../../store/bodies.ts';
import { deleteLinksOf, findLink, saveLink } from '../../store/sign-in-links.ts';
import { findUsers } from '../../store/users.ts';
import type { ApiParts } from '../route.ts';
import { WINDOW_MS } from './throttle.ts';

export const LINK_PATH = '/api/sign-in/link';
const LIFE_MS = WINDOW_MS;
/** No other secret has a dot. The mark is hashed with the rest, so it can be neither added nor taken off. */
const SERVER_MARK = 'server.';

export const isByMail = (secret: string): boolean => !secret.startsWith(SERVER_MARK);

const linkUrl = (url: string, secret: string) => `${url}${LINK_PATH}?secret=${secret}`;

type LinkParts = Pick<ApiParts, 'db' | 'registry' | 'clock' | 'log' | 'domain' | 'url'>;

const mailText = (email: string, link: string) =>
  [
    `To sign in to Buckslip as ${email}, open this link:`,
    link,
    `It works once, within ${LIFE_MS / 60_000} minutes. Do not forward it: whoever has it can act in your name.`,
    'If you did not ask for it, you need do nothing.',
  ].join('\n\n');

/** Mails sign-in links. They go straight to the transport, since the outbox would keep the secret in the database. */
export class LinkMailer {
  readonly #parts: LinkParts;
  readonly #transport: Transport;
  /** The mail lands in the data folder, so a link shows no more than that its holder can read it there. */
  readonly #isLocal: boolean;
  readonly #sending = new Set<Promise<unknown>>();

  constructor(parts: LinkParts, transport: Transport, isLocal: boolean) {
    this.#parts = parts;
    this.#transport = transport;
    this.#isLocal = isLocal;
  }

  /** It returns at once, so that the time of the answer does not show whether there is such a user. */
  send(email: string, next: string): void {
    const secret = newSecret();
    const sending = this.#send(email, next, secret)
      .catch((error: unknown) => {
        // A server that refuses a message may quote the link in it.
        const reason = messageOf(error).replaceAll(secret, '…');
        this.#parts.log.error({ email, reason }, 'a sign-in link was not sent');
      })
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  async idle(): Promise<void> {
    await Promise.all(this.#sending);
  }

  async #send(email: string, next: string, secret: string): Promise<void> {
    const { db, registry, clock, domain, url } = this.#parts;
    const user = (await findUsers(db, [email])).get(email);
    // Not to an alias: an administrator could add their own, and sign in with no mark on the session.
    if (user?.email !== email || !user.active) return;
    if (await folderAt(registry, domain, email))
      throw new Error("it is a folder's address, whose readers would see it");
    const issuedBy = this.#isLocal ? OPERATOR : email;
    await saveLink(db, { email, next, issuedBy, expiresAt: new Date(clock() + LIFE_MS) }, sha256(secret));
    const text = mailText(email, linkUrl(url, secret));
    const mail = await compose({
      letter: { kind: 'notice', to: [email], subject: 'Sign in to Buckslip', text },
      // No folder's name has a dot, so a bounce or a reply that quotes the link is refused, and never stored.
      from: `no.reply@${domain}`,
      messageId: `<sign-in.${newId()}@${domain}>`,
      date: new Date(clock()),
      references: [],
      readBody: (hash) => readBody(db, hash),
    });
    const delivery = await this.#transport.send({ ...mail, urgent: true, unqueued: true });
    if ('busyMs' in delivery) throw new Error('the transport has too much to send');
    const fault =
      'fault' in delivery ? delivery.fault : delivery.recipients.find((one) => one.status !== 'sent')?.reply;
    if (fault !== undefined) throw new Error(fault);
  }
}

/** A link for whoever holds the server's own token, to that token's account. It ends the account's earlier links. */
export function issueServerLink(parts: LinkParts, actor: Actor) {
  const [{ email }, secret] = [actor, SERVER_MARK + newSecret()];
  return administer(parts, actor, async ({ trx, now, audit }) => {
    if (!(await findUsers(trx, [email])).get(email)?.active) {
      throw new Refusal('conflict', `The account ${email} is deactivated. "buckslip users recover" restores it.`);
    }
    const expiresAt = new Date(now.getTime() + LIFE_MS);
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
