import { foldersAt, isAddressOf } from '../../addresses.ts';
import type { MailParts } from '../../parts.ts';
import { foldersAnswered, foldersFollowed } from './replies.ts';
import type { Candidate, Rules, Trial } from './rules.ts';

export const REASONS = ['address', 'reply', 'source', 'rule', 'catchAll', 'unmatched'] as const;

/** Where a message goes and why, with the rules that were tried on the way. */
export interface Placement {
  folders: string[];
  reason: (typeof REASONS)[number];
  tried: Trial[];
}

const placed = (reason: Placement['reason'], folders: string[], tried: Trial[] = []): Placement => ({
  folders: [...new Set(folders)],
  reason,
  tried,
});

async function asReply(parts: MailParts, candidate: Candidate, recipients: string[], oursOnly = false) {
  const answered = await foldersAnswered(parts, candidate, recipients);
  const folders = answered.length ? answered : await foldersFollowed(parts, candidate, oursOnly);
  return folders.length ? placed('reply', folders) : undefined;
}

function byRule(tried: Trial[]): Placement | undefined {
  const folders = tried.filter(({ failed }) => failed === null).map(({ folder }) => folder);
  return folders.length ? placed('rule', folders, tried) : undefined;
}

const asLastResort = ({ catchAll }: Rules, tried: Trial[], unmatched: string[]): Placement =>
  catchAll ? placed('catchAll', [catchAll], tried) : placed('unmatched', unmatched, tried);

/** For each envelope recipient that is no folder's address. Having been taken, it always gets a folder. */
export async function placeRecipients(parts: MailParts, rules: Rules, candidate: Candidate, recipients: string[]) {
  const reply = await asReply(parts, candidate, recipients);
  const tryRules = rules.trying(candidate);
  const placements = new Map<string, Placement>();
  for (const recipient of recipients) {
    const tried = reply ? [] : await tryRules([recipient]);
    placements.set(recipient, reply ?? byRule(tried) ?? asLastResort(rules, tried, ['postmaster']));
  }
  return placements;
}

/** A reply to another folder's mail stays out of the source's own folder, unless that is written to as well. */
async function placeTied(parts: MailParts, candidate: Candidate, name: string): Promise<Placement> {
  const { registry, domain } = parts;
  const reply = await asReply(parts, candidate, candidate.heading.deliveredTo(), true);
  if (!reply) return placed('source', [name]);
  const [own, ...answered] = await Promise.all([name, ...reply.folders].map((one) => registry.folder(one)));
  const isWrittenTo = candidate.heading.addresses('to', 'cc').some((address) => {
    const isOf = (folder: typeof own) => folder && isAddressOf(folder, domain, address);
    return isOf(own) && !answered.some(isOf);
  });
  return isWrittenTo ? placed('reply', [...reply.folders, name]) : reply;
}

/** For mail from a source, which has no envelope. It may get no folder, and then stays where it is. */
export async function placePolled(parts: MailParts, rules: Rules, candidate: Candidate, folder: string | null) {
  if (folder) return placeTied(parts, candidate, folder);
  const { heading } = candidate;
  const reply = await asReply(parts, candidate, heading.deliveredTo());
  if (reply) return reply;
  const recipients = heading.recipients();
  const tried = await rules.trying(candidate)(recipients);
  const addressed = foldersAt(parts.registry, parts.domain, recipients).map(({ name }) => name);
  return byRule(tried) ?? (addressed.length ? placed('address', addressed, tried) : asLastResort(rules, tried, []));
}
