import { Type, type Static, type TObject } from 'typebox';
import { ADDRESS_PATTERN, normalAddress } from '../model/address.ts';
import { Refusal } from '../model/problem.ts';
import { Formed } from '../model/schema.ts';
import { addressesOf } from '../model/user.ts';
import { parseSearch } from '../search/query.ts';
import { inboxOf, submittedBy } from '../store/lists.ts';
import type { ItemFilter } from '../store/items/listing.ts';
import { period, periodQuery } from './params.ts';
import type { Call } from './route.ts';

const Flag = (description: string) => Type.Enum(['true', 'false'], { description });
const flagOf = (text?: string) => (text === undefined ? undefined : text === 'true');

const DAY_MS = 86_400_000;
export const Days = Formed('a number of days', '[0-9]{1,4}(?:\\.[0-9]{1,4})?');
export const daysBefore = (now: number, days: string): Date => new Date(now - Number(days) * DAY_MS);

/** The query parameters that choose items. */
export const itemFilters = {
  folder: Type.String(),
  state: Type.String(),
  open: Flag('Whether it has yet to reach a final state.'),
  overdueDays: { ...Days, description: 'It is open, and has been in its state for more than so many days.' },
  q: Type.String({
    description: 'Words, "a phrase", prefix*, field:value, field:10..20, -not, this OR that.',
    maxLength: 1000,
  }),
  waiting: Type.Enum(['me'], { description: 'Its open request waits for your answer, as yourself or as a delegate.' }),
  createdBy: Formed('"me" or a mail address', `me|${ADDRESS_PATTERN}`),
  unreadable: Flag('Whether it has a file that is damaged, encrypted or too large to be searched whole.'),
  ...period,
};

export async function itemFilterOf(
  { parts, actor }: Call,
  query: Partial<Static<TObject<typeof itemFilters>>>,
): Promise<ItemFilter> {
  const { folder, state, open, q = '', waiting, createdBy, unreadable, overdueDays } = query;
  const lists: string[][] = [];
  if (waiting) lists.push(await inboxOf(parts.db, actor, parts.clock()));
  if (createdBy) lists.push((createdBy === 'me' ? addressesOf(actor) : [normalAddress(createdBy)]).map(submittedBy));
  const flags = { open: flagOf(open), unreadable: flagOf(unreadable) };
  const overdue = overdueDays && { open: true, inStateBefore: daysBefore(parts.clock(), overdueDays) };
  if (overdue && open === 'false') throw new Refusal('bad_request', 'Only open items can be overdue.');
  return { folder, state, lists, search: parseSearch(q), ...flags, ...overdue, ...periodQuery(query) };
}
