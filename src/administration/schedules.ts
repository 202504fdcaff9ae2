// A folder's schedules, each of which submits an item at the times of a cron expression.
import { Cron } from 'croner';
import type { FolderSettings, Schedule } from '../model/folder.ts';
import { badValue, messageOf, type Problem } from '../model/problem.ts';
import { actorOf, type Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import { creation } from '../sinks/item-operations.ts';
import type { CommitParts } from '../sinks/parts.ts';
import { addIncident } from '../sinks/recorder.ts';
import type { Sinks } from '../sinks/sinks.ts';
import { withClaimed } from '../store/claims.ts';
import { AlreadyDone, type Writes } from '../store/commit.ts';
import { replaceSchedules, SCHEDULES } from '../store/schedules.ts';
import type { AdminWork } from './administer.ts';

const turnAfter = ({ cron, timeZone = 'UTC' }: Schedule, now: number): Date | null =>
  new Cron(cron, { timezone: timeZone, mode: '5-or-6-parts' }).nextRun(new Date(now));

function firstTurn(schedule: Schedule, now: Date, path: string): Date {
  try {
    now.toLocaleString('en', { timeZone: schedule.timeZone });
  } catch {
    throw badValue(`${path}/timeZone`, 'is no time zone; give one such as "Europe/Berlin"');
  }
  const example = 'write minute, hour, day, month and weekday, as in "0 8 1 * *"';
  let turn: Date | null;
  try {
    // The library would also take a date, or a year.
    if (!/^[^\s:]+(?:\s+[^\s:]+){4,5}$/.test(schedule.cron.trim())) throw new Error('it needs five or six fields');
    turn = turnAfter(schedule, now.getTime());
  } catch (error) {
    throw badValue(`${path}/cron`, `cannot be read (${messageOf(error).replace(/^Cron\w*: /, '')}); ${example}`);
  }
  if (!turn) throw badValue(`${path}/cron`, `names a time that never comes; ${example}`);
  return turn;
}

export async function storeSchedules({ trx, now }: AdminWork, actor: Actor, { name, schedules = [] }: FolderSettings) {
  const wanted = schedules.map((schedule, index) => {
    const { cron, timeZone, item } = schedule;
    const id = sha256(JSON.stringify([name, cron, timeZone, item.subject, item.text, item.fields]));
    return { id, schedule, dueAt: firstTurn(schedule, now, `/schedules/${index}`) };
  });
  await replaceSchedules(trx, name, actor.email, wanted);
}

const AT_ONCE = 32;

/**
 * Submits the items that are due, and says whether there were any. An item commits together with its schedule's next
 * turn, so it is submitted once. Turns that were missed while no server ran give one item between them.
 */
export function submitDueItems(parts: CommitParts & { sinks: Sinks }): Promise<boolean> {
  const { clock, registry, sinks } = parts;
  return withClaimed(parts, SCHEDULES, AT_ONCE, (due) =>
    Promise.all(
      due.map(async ({ id, claim, folder, schedule, setBy }) => {
        const record = (writes: Writes, problem: Pick<Problem, 'detail'> | undefined) => {
          writes.add('scheduleTurns', { id, claim, dueAt: turnAfter(schedule, clock())?.toISOString() ?? null });
          if (!problem) return;
          const detail = `The schedule "${schedule.cron}" could not submit "${schedule.item.subject ?? ''}". ${problem.detail}`;
          const remedy = { unblocks: true } as const;
          addIncident(
            writes,
            { kind: 'schedule', cause: `schedule ${id}`, itemId: null, folder, detail, remedy },
            clock(),
          );
        };
        const user = await registry.user(setBy);
        const gone = { detail: `${setBy}, who set it, is deactivated. Save the folder again to take it over.` };
        const actor = user?.active ? actorOf(user, { kind: 'schedule' }) : undefined;
        const events = actor ? [await creation({ actor, parts }, folder, schedule.item)] : [];
        await sinks
          .submit({ events, alongside: (writes, [outcome]) => record(writes, outcome ? outcome.problem : gone) })
          .catch((error: unknown) => {
            if (!(error instanceof AlreadyDone)) throw error;
          });
      }),
    ),
  );
}
