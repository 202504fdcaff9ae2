// Reads the audit trail through the API, and prints its entries.
import type { EntryView } from '../api/views/audit.ts';
import type { Details } from '../model/audit.ts';
import { fieldChangeLines } from '../model/changes.ts';
import { describeExchanges } from '../model/exchanges.ts';
import { describeReading } from '../replies/describe.ts';
import { path, type Api } from './api.ts';
import { momentText } from './item-lines.ts';

export type TrailFilter = Partial<Record<'folder' | 'actor' | 'result' | 'since' | 'until', string>>;

/** Yields the pages of an item's trail, or without an item of the whole trail. `after` is the seq to continue from. */
export async function* trailPages(api: Api, item: string | undefined, filter: TrailFilter, after?: number) {
  // The item's own route is used if possible, because only it reports that there is no such item.
  const usesItemRoute = item !== undefined && Object.keys(filter).length === 0;
  const [route, query] = usesItemRoute ? [path`/items/${item}/audit`, {}] : ['/audit', { ...filter, item }];
  const pages = api.pages<{ entries: EntryView[] }>(route, { ...query, limit: '1000' }, after?.toString());
  for await (const page of pages) yield page.entries;
}

export const readTrail = async (api: Api, item: string | undefined, filter: TrailFilter = {}): Promise<EntryView[]> =>
  (await Array.fromAsync(trailPages(api, item, filter))).flat();

/** Names whoever issued a credential to someone else, since the issuer could have used it themselves. */
export function issuerText(actor: string | null, credential: Details['credential']): string | undefined {
  if (!credential || !('issuedBy' in credential) || credential.issuedBy === actor) return undefined;
  return `with a ${credential.kind} that ${credential.issuedBy} issued`;
}

function changeLines({ changes: { fields = {}, ...parts } = {} }: EntryView): string[] {
  const values = fieldChangeLines(fields);
  const names = Object.keys(parts);
  return names.length ? [`set: ${names.join(', ')}`, ...values] : values;
}

function detailsOf(entry: EntryView): (string | undefined)[] {
  const { answer, mail, asked = [], tried = [], notes, comment, reason, onBehalfOf, subject, migrated } = entry;
  const onBehalf = answer && answer.for !== answer.from ? ` for ${answer.for}` : '';
  return [
    'erased' in entry ? 'its details have been erased' : issuerText(entry.actor, entry.credential),
    subject && `about: ${subject}`,
    onBehalfOf && `on behalf of: ${onBehalfOf}`,
    migrated && `table: version ${migrated.from} -> ${migrated.to}`,
    ...changeLines(entry),
    mail && `mail from ${mail.from}, ${mail.evidence.verified ? 'verified' : 'not verified'}: ${mail.evidence.detail}`,
    mail?.sender && `sent on their behalf by: ${mail.sender}`,
    answer &&
      `answer: ${answer.choice}${onBehalf}, by ${answer.via}${answer.comment && `: ${JSON.stringify(answer.comment)}`}`,
    entry.typed && `wrote: ${JSON.stringify(entry.typed)}`,
    ...describeReading(entry),
    ...describeExchanges(entry),
    comment && `comment: ${JSON.stringify(comment)}`,
    reason && `reason: ${reason}`,
    ...(entry.row ? [] : tried.map((one) => `tried ${one.row}: ${one.reason}`)),
    ...asked.map(({ person }) => `asked: ${person}`),
    ...notes.map(({ text }) => `note: ${text}`),
  ];
}

export function entryLines(entry: EntryView, { namesItem = false } = {}): string[] {
  const { at, event, actor, result, row, from, to, itemId, folder } = entry;
  const move = to !== null && to !== from && `${from ?? '(new)'} -> ${to}`;
  const head = [momentText(at), actor ? `${event} by ${actor}` : event, row ? `${result} "${row}"` : result, move];
  const details = [namesItem && itemId && `item: ${itemId} in ${folder}`, ...detailsOf(entry)];
  return [head.filter(Boolean).join('  '), ...details.flatMap((detail) => (detail ? `    ${detail}` : []))];
}
