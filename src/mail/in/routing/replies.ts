import { addressesOf } from '../../../model/user.ts';
import { loadOutgoing } from '../../../store/outbox/outbox.ts';
import { findThread, foldersCited } from '../../../store/inbox/threads.ts';
import { idsOfKind } from '../../addresses.ts';
import type { MailParts } from '../../parts.ts';
import { citing, mailCited, MAX_REFERENCES, threadIdsIn, type Citation } from '../citations.ts';
import { messageIdsIn } from '../../mime/fields.ts';
import type { Candidate } from './rules.ts';

/** RFC 6522, RFC 5321 §6.1, and what servers that follow neither call themselves. */
const mayBeReport = ({ heading, envelopeFrom }: Candidate): boolean =>
  envelopeFrom === '' ||
  heading.values('return-path')[0] === '<>' ||
  /^multipart\/report/i.test(heading.values('content-type')[0] ?? '') ||
  /mailer-daemon/i.test(heading.values('from')[0] ?? '');

/** The folders whose mail this answers or returns. Which item it is, and whether it counts, is judged there. */
export async function foldersAnswered({ db, tokens }: MailParts, candidate: Candidate, recipients: string[]) {
  const { heading } = candidate;
  const idsIn = (name: string) => messageIdsIn(heading.values(name).join(' '));
  const cite = (texts: string[]): Citation[] => [
    ...citing(tokens.idsIn(texts.join(' ')), true),
    ...citing(idsOfKind('notice', texts), false),
  ];
  const isReport = mayBeReport(candidate);
  const returned = isReport ? messageIdsIn(heading.start()) : [];
  const direct = cite([...recipients, ...heading.addresses('to', 'cc'), ...idsIn('in-reply-to'), ...returned]);
  const earlier = idsIn('references')
    .slice(-MAX_REFERENCES)
    .toReversed()
    .flatMap((id) => cite([id]));

  const sent = await loadOutgoing(
    db,
    [...direct, ...earlier].map(({ id }) => id),
  );
  const outgoing = new Map(sent.map((one) => [one.id, one]));
  // Mail that no item sent has no place for an answer, but must still learn that it bounced.
  const ours = (citations: Citation[]) => mailCited(outgoing, citations).filter(({ itemId }) => itemId || isReport);
  const answered = ours(direct).length ? ours(direct) : ours(earlier).slice(0, 1);
  return [...new Set(answered.map(({ folder }) => folder ?? 'postmaster'))];
}

/** The folders with a thread that this follows up. With `oursOnly`, it must cite what the item itself sent. */
export async function foldersFollowed({ db, registry }: MailParts, { heading }: Candidate, oursOnly: boolean) {
  const all = messageIdsIn([...heading.values('references'), ...heading.values('in-reply-to')].join(' '));
  const [from] = heading.addresses('from');
  if (all.length === 0 || !from) return [];
  const cited = { ...threadIdsIn(all), ...(oursOnly && { messageIds: [] }) };
  if (oursOnly && cited.itemIds.length === 0) return [];

  // An item that has moved is found from each folder that it has been in, and must get the message once.
  const folderByItem = new Map<string, string>();
  for (const folder of await foldersCited(db, cited)) {
    const user = await registry.user(from);
    const itemId = await findThread(db, folder, cited, user ? addressesOf(user) : [from]);
    if (itemId) folderByItem.set(itemId, folder);
  }
  return [...folderByItem.values()];
}
