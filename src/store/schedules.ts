import type { Schedule } from '../model/folder.ts';
import type { Queue } from './claims.ts';
import type { Db } from './sql.ts';

export const SCHEDULES: Queue<{ folder: string; schedule: Schedule; setBy: string }> = {
  table: 'schedules',
  returning: 'q.folder, q.doc AS schedule, q.set_by AS "setBy"',
};

/** A schedule that the folder already has keeps its next turn, and whoever set it. */
export async function replaceSchedules(
  trx: Db,
  folder: string,
  setBy: string,
  wanted: { id: string; schedule: Schedule; dueAt: Date }[],
): Promise<void> {
  const ids = wanted.map(({ id }) => id);
  await trx('schedules').where({ folder }).whereNotIn('id', ids).delete();
  for (const { id, schedule, dueAt } of wanted) {
    await trx('schedules')
      .insert({ id, folder, doc: JSON.stringify(schedule), set_by: setBy, due_at: dueAt })
      .onConflict('id')
      .ignore();
  }
  // Otherwise the schedule of someone who has left could be taken over only by changing it.
  await trx('schedules')
    .where({ folder })
    .whereNotIn('set_by', trx('users').select('email').where({ active: true }))
    .update({ set_by: setBy });
}
