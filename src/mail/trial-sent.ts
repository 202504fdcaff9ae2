import { awaits } from '../model/request.ts';
import { loadSummary } from '../store/items/items.ts';
import { loadOutgoing, type OutboxMessage } from '../store/outbox/outbox.ts';
import type { Db, Page, PageQuery } from '../store/sql.ts';
import { idsOfKind } from './addresses.ts';
import type { ReplyTokens } from './tokens.ts';
import { listMailbox, readHead, type MailFile } from './trial-mailbox.ts';

interface TrialDeps {
  db: Db;
  tokens: ReplyTokens;
}

export type Sent = NonNullable<Awaited<ReturnType<typeof sentAs>>>;

/** The choices with which its recipient may still answer. */
async function choicesOf({ db }: TrialDeps, { letter, itemId }: OutboxMessage): Promise<string[]> {
  if (letter.kind !== 'request' || !itemId) return [];
  const request = (await loadSummary(db, itemId))?.request;
  return request?.id === letter.requestId && awaits(request, letter.to[0]) ? request.terms.choices : [];
}

/**
 * Only mail of this site's outbox is shown through the API. That leaves out sign-in links, with which an
 * administrator could become a privileged author, and what was erased, which keeps no attempts.
 */
async function sentAs(deps: TrialDeps, { name, file }: MailFile) {
  const head = await readHead(file);
  const messageId = head.messageId ?? '';
  const [message] = await loadOutgoing(deps.db, [...deps.tokens.idsIn(messageId), ...idsOfKind('notice', [messageId])]);
  if (!message?.attempts.length) return undefined;
  return { name, file, head, message, choices: await choicesOf(deps, message) };
}

export async function findSent(deps: TrialDeps, maildir: string, name: string): Promise<Sent | undefined> {
  const found = (await listMailbox(maildir)).find((one) => one.name === name);
  return found && sentAs(deps, found);
}

/** Lists the newest first. Mail that is not shown makes a page shorter. */
export async function listSent(deps: TrialDeps, maildir: string, { limit, cursor }: PageQuery): Promise<Page<Sent>> {
  const older = (await listMailbox(maildir)).filter(({ name }) => !cursor || name.localeCompare(cursor) < 0);
  const files = older.slice(-limit).reverse();
  const rows: Sent[] = [];
  for (const file of files) {
    const sent = await sentAs(deps, file);
    if (sent) rows.push(sent);
  }
  return { rows, next: older.length > limit ? (files.at(-1)?.name ?? null) : null };
}
