// Anyone can write any Reply-To, so a table that uses one must not be made to trust it or to send spam to it.
import { scriptError } from '../model/problem.ts';
import type { EventContext } from './context.ts';
import { accountOf } from './people.ts';
import type { Table } from './table/compile.ts';

/** Those of `addresses` that are known only from the Reply-To of the item's mail, or of this event's. */
function unverifiedAmong(ctx: EventContext, table: Table, addresses: string[]): string[] {
  if (!table.readsReplyTo) return [];
  const claimed = [ctx.item.origin?.replyTo, ctx.triggerMail?.origin.replyTo];
  return addresses.filter((address) => claimed.includes(address) && !accountOf(ctx.input.people, address));
}

/** Refuses to ask such an address, or to give it a right. */
export function refuseReplyTo(ctx: EventContext, table: Table, addresses: string[]): void {
  const [address] = unverifiedAmong(ctx, table, addresses);
  if (address) throw scriptError(`${address} is a Reply-To, which nothing verifies, so it can hold no right`);
}

/**
 * The Reply-To addresses that this event may not write to. It may if a user is behind it: its actor or the item's
 * creator, which may be the account of a web form.
 */
export function unvouchedReplyTos(ctx: EventContext, table: Table, addresses: string[]): string[] {
  const vouchers = [ctx.actor?.email, ctx.item.createdBy].filter((person) => typeof person === 'string');
  const unverified = unverifiedAmong(ctx, table, addresses);
  return unverified.length && vouchers.some((person) => ctx.input.people.user(person)?.active) ? [] : unverified;
}
