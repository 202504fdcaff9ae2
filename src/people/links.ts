import { administer, type AdminParts } from '../administration/administer.ts';
import { folderAt } from '../mail/addresses.ts';
import { unqueuedMail } from '../mail/out/compose/stored.ts';
import { BUILT_IN } from '../mail/out/transports/configuration.ts';
import { resultsOf, type MailToSend } from '../mail/out/transports/transport.ts';
import type { Transports } from '../mail/out/transports/transports.ts';
import { messageOf, Refusal } from '../model/problem.ts';
import { OPERATOR, type Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { Log } from '../runtime/log.ts';
import { deleteLinksOf, findLink, saveLink } from '../store/credentials.ts';
import { findUsers } from '../store/users.ts';
import { newSecret } from './credentials.ts';
import type { SignInProof } from './sessions.ts';
import { WINDOW_MS } from './throttle.ts';

export const LINK_PATH = '/api/sign-in/link';
export const LINK_LIFE_MS = WINDOW_MS;
/**
 * Marks a link that was made with the server's token. No other secret has a dot, and the mark is hashed with the rest,
 * so it can be neither added nor removed.
 */
const SERVER_MARK = 'server.';

export const isByMail = (secret: string): boolean => !secret.startsWith(SERVER_MARK);

export const linkUrl = (url: string, secret: string) => `${url}${LINK_PATH}?secret=${secret}`;

export interface LinkParts extends AdminParts {
  log: Log;
  domain: string;
  url: string;
  privilegedAuthors: string[];
}

/** Makes a link that signs in to the account of the server's own token. It ends that account's earlier links. */
export function issueServerLink(parts: LinkParts, actor: Actor) {
  const { email } = actor;
  const secret = SERVER_MARK + newSecret();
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

/** Looks a link up without using it. Gives undefined if it is unknown, used or too old. */
export async function linkProof({ db, clock }: LinkParts, secret: string) {
  const link = await findLink(db, sha256(secret), new Date(clock()));
  const user = link && (await findUsers(db, [link.email])).get(link.email);
  if (!link || !user) return undefined;
  const redeem: SignInProof['redeem'] = async ({ trx, now }) => {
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

/** How long to wait before a retry: after a transport was busy or down, and after a server deferred the mail. */
const RETRY_MS = { untried: 5000, deferred: 60_000 };

interface Link {
  email: string;
  secret: string;
  expiresAt: number;
}

const mailText = (email: string, link: string) =>
  [
    `To sign in to Buckslip as ${email}, open this link:`,
    link,
    `It works once, within ${LINK_LIFE_MS / 60_000} minutes. Do not forward it: whoever has it can act in your name.`,
    'If you did not ask for it, you need do nothing.',
  ].join('\n\n');

/** Mails sign-in links. Retries wait in memory, since the outbox would store the link's secret in the database. */
export class LinkMailer {
  readonly #parts: LinkParts;
  readonly #transports: Transports;
  /** In local mode mail goes to the data folder, so a link proves only that its holder can read that folder. */
  readonly #isLocal: boolean;
  readonly #sending = new Set<Promise<unknown>>();
  /** The links that wait for a retry, by address. A new link replaces the one that is waiting. */
  readonly #waiting = new Map<string, { link: Link; mail: MailToSend; dueAt: number }>();

  constructor(parts: LinkParts, transports: Transports, isLocal: boolean) {
    this.#parts = parts;
    this.#transports = transports;
    this.#isLocal = isLocal;
  }

  /** It returns at once, so that the time of the answer does not show whether there is such a user. */
  send(email: string, next: string): void {
    const link = { email, secret: newSecret(), expiresAt: this.#parts.clock() + LINK_LIFE_MS };
    this.#waiting.delete(email);
    this.#track(link, this.#issue(link, next));
  }

  /** Retries the links whose wait is over. */
  async work(): Promise<false> {
    for (const { link, mail, dueAt } of this.#waiting.values()) {
      if (dueAt > this.#parts.clock()) continue;
      this.#waiting.delete(link.email);
      this.#track(link, this.#attempt(link, mail));
    }
    await this.idle();
    return false;
  }

  async idle(): Promise<void> {
    await Promise.all(this.#sending);
  }

  #track({ email, secret }: Link, work: Promise<void>): void {
    const sending = work
      .catch((error: unknown) => {
        // A server that refuses a message may quote the link in it.
        const reason = messageOf(error).replaceAll(secret, '…');
        this.#parts.log.error({ email, reason }, 'a sign-in link was not sent');
      })
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  async #issue(link: Link, next: string): Promise<void> {
    const { db, registry, domain, url } = this.#parts;
    const { email, secret } = link;
    const user = (await findUsers(db, [email])).get(email);
    // No link goes to an alias: an administrator could add their own address as one, and sign in as this user
    // unrecorded.
    if (user?.email !== email || !user.active) return;
    if (await folderAt(registry, domain, email))
      throw new Error("it is a folder's address, whose readers would see it");
    const issuedBy = this.#isLocal ? OPERATOR : email;
    await saveLink(db, { email, next, issuedBy, expiresAt: new Date(link.expiresAt) }, sha256(secret));
    const mail = await unqueuedMail(this.#parts, 'sign-in', {
      // No folder's name has a dot, so a bounce or a reply that quotes the link is refused, and never stored.
      from: `no.reply@${domain}`,
      to: email,
      subject: 'Sign in to Buckslip',
      text: mailText(email, linkUrl(url, secret)),
    });
    await this.#attempt(link, mail);
    if (this.#waiting.has(email)) this.#parts.log.warn({ email }, 'a sign-in link is waiting for the mail server');
  }

  async #attempt(link: Link, mail: MailToSend): Promise<void> {
    // A privileged author's link can run programs on the server. It goes by the built-in transport, since an
    // administrator can point any other at a server of their own.
    const transport = this.#parts.privilegedAuthors.includes(link.email)
      ? this.#transports.get(BUILT_IN)
      : this.#transports;
    const [result] = resultsOf({ to: mail.to, delivery: await transport.send(mail) });
    if (!result || result.status === 'sent') return;
    const dueAt = this.#parts.clock() + (result.untried ? RETRY_MS.untried : RETRY_MS.deferred);
    if (result.status === 'rejected' || dueAt >= link.expiresAt) throw new Error(result.reply);
    this.#waiting.set(link.email, { link, mail, dueAt });
  }
}
