import type { Page, PageQuery } from '../store/sql.ts';
import { loadSummary } from '../store/items/items.ts';
import { loadOutgoing, type OutboxMessage } from '../store/outbox/outbox.ts';
import { awaits } from '../model/request.ts';
import { idsOfKind } from './addresses.ts';
import type { MailParts } from './parts.ts';
import { listMailbox, readHead, type MailFile } from './trial-mailbox.ts';

export type Sent = NonNullable<Awaited<ReturnType<typeof sentAs>>>;

/** What its recipient may still answer. */
async function choicesOf({ db }: MailParts, { letter, itemId }: OutboxMessage): Promise<string[]> {
  if (letter.kind !== 'request' || !itemId) return [];
  const request = (await loadSummary(db, itemId))?.request;
  return request?.id === letter.requestId && awaits(request, letter.to[0]) ? request.terms.choices : [];
}

/**
 * Only mail of this site's outbox is shown through the API. That leaves out sign-in links, with which an
 * administrator could become a privileged author, and what was erased, which keeps no attempts.
 */
async function sentAs(parts: MailParts, { name, file }: MailFile) {
  const head = await readHead(file);
  const messageId = head.messageId ?? '';
  const [message] = await loadOutgoing(parts.db, [
    ...parts.tokens.idsIn(messageId),
    ...idsOfKind('notice', [messageId]),
  ]);
  if (!message?.attempts.length) return undefined;
  return { name, file, head, message, choices: await choicesOf(parts, message) };
}

export async function findSent(parts: MailParts, maildir: string, name: string): Promise<Sent | undefined> {
  const found = (await listMailbox(maildir)).find((one) => one.name === name);
  return found && sentAs(parts, found);
}

/** Newest first. A page is short by what is not shown. */
export async function listSent(parts: MailParts, maildir: string, { limit, cursor }: PageQuery): Promise<Page<Sent>> {
  const older = (await listMailbox(maildir)).filter(({ name }) => !cursor || name.localeCompare(cursor) < 0);
  const files = older.slice(-limit).reverse();
  const rows: Sent[] = [];
  for (const file of files) {
    const sent = await sentAs(parts, file);
    if (sent) rows.push(sent);
  }
  return { rows, next: older.length > limit ? (files.at(-1)?.name ?? null) : null };
}
