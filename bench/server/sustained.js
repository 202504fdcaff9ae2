// Approvals, mail, timers, files and reads together, at full speed. MINUTES (default 2) sets for how long.
import { setTimeout as sleep } from 'node:timers/promises';
import { approveOne, openClaims } from './approvals.js';
import { underLoad } from './harness.js';
import { withMail } from './mail.js';
import { byThirds, megabytesOf } from './meters.js';
import { eightKilobytes } from './prose.js';
import { sleepers } from './timers.js';

const MINUTES = Number(process.env.MINUTES ?? 2);
const MAIL_LOOPS = 8;

/** How old the first entry is that has not been indexed, and the first that has not been sealed. */
const LAGS = `
  SELECT coalesce(date_part('epoch', now() - (SELECT at FROM audit WHERE seq > done ORDER BY seq LIMIT 1)), 0) AS seconds
  FROM unnest(ARRAY[(SELECT seq FROM search_progress), (SELECT max(through_seq) FROM checkpoints)]) done`;

async function mixed(server, roundTrip) {
  const { call, folder, pid, sql } = server;
  const people = await openClaims(server);
  await folder('sleepers', sleepers);
  const [memory, lags] = [[], []];
  async function watch() {
    for (const end = Date.now() + MINUTES * 60_000; Date.now() < end; await sleep(1000)) {
      memory.push(megabytesOf(pid()));
      lags.push((await sql(LAGS)).map(({ seconds }) => seconds));
    }
  }
  async function fileAndRead(n) {
    const attachments = [{ filename: 'note.txt', base64: btoa(eightKilobytes()) }];
    await call('POST', '/api/folders/sleepers/items', { fields: { due: Date.now() + 2000 }, attachments });
    await call(
      'GET',
      ['/api/items?limit=20', `/api/items?q=${n}`, '/api/audit?limit=20'][n % 3],
      undefined,
      people.approver,
    );
  }
  const during = watch();
  const [approvals, mails, files] = await Promise.all([
    underLoad({ loops: 32, during }, (n, timed) => approveOne(server, people, n, timed)),
    underLoad({ loops: MAIL_LOOPS, during }, roundTrip),
    underLoad({ loops: 1, during }, fileAndRead),
  ]);
  const [indexLag, sealLag] = [0, 1].map((kind) => Math.max(...lags.map((lag) => lag[kind])));
  console.log(
    `sustained: MB by thirds ${byThirds(memory)}; the longest lag was ${indexLag.toFixed(1)} s for the index,`,
  );
  console.log(
    `  and ${sealLag.toFixed(1)} s for seals; ${Math.round(mails.perSecond)} mail round trips and ${Math.round(files.perSecond)} files a second`,
  );
  return { ...approvals, perSecond: approvals.perSecond * 2, megabytes: Math.max(...memory) };
}

export const sustained = { sustained: () => withMail(MAIL_LOOPS, mixed) };
