import type { Queue } from '../claims.ts';

/**
 * A timer waits for mail that reached its folder before it fell due, so that after downtime an answer given in time
 * is not overtaken by an expiry. Mail that has already failed once holds up nothing.
 */
export const TIMERS: Queue<{ folder: string }> = {
  table: 'timers',
  returning: 'q.folder',
  where: `NOT EXISTS (
    SELECT FROM inbox i
    WHERE i.folder = q.folder AND i.due_at IS NOT NULL AND i.received_at <= q.due_at AND i.due_at = i.received_at)`,
};
