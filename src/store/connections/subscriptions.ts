import type { Position } from '../../model/observer.ts';
import { query, type Db } from '../sql.ts';

const columnsOf = ({ audit, mail }: Position) => ({ audit_seq: audit, mail_seq: mail });

/** One that is there already keeps its position. */
export async function subscribe(db: Db, endpoint: string, from: Position): Promise<void> {
  await db('subscriptions')
    .insert({ endpoint, ...columnsOf(from) })
    .onConflict('endpoint')
    .ignore();
}

export async function unsubscribe(db: Db, endpoint: string): Promise<void> {
  await db('subscriptions').where({ endpoint }).delete();
}

export const loadSubscriptions = (db: Db): Promise<({ endpoint: string } & Position)[]> =>
  query(db, 'SELECT endpoint, audit_seq AS audit, mail_seq AS mail FROM subscriptions', [], 'subscriptions');

/** It says whether the subscription was still at `from`: another node may have been quicker. */
export async function advanceSubscription(db: Db, endpoint: string, from: Position, to: Position): Promise<boolean> {
  const rows = db('subscriptions').where({ endpoint, ...columnsOf(from) });
  return (await rows.update(columnsOf(to))) > 0;
}
