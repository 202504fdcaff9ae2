import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { migrations } from '../../migrations/index.ts';
import { withDatabase } from '../../src/backup/location.ts';
import { restoreBackup } from '../../src/backup/restore.ts';
import { writeBackup } from '../../src/backup/write.ts';
import { createLog } from '../../src/runtime/log.ts';
import { migrate } from '../../src/store/database/open.ts';
import { freshOnServer, runOnServer, type FreshDatabase } from '../support/database.ts';
import { SAMPLES, SECRET } from './sample.ts';

const log = createLog('error');

const SERVER = process.env.TEST_DATABASE_URL!;
const SAMPLE = readFileSync(new URL('0.1.0.backup', SAMPLES));

(SERVER ? describe : describe.skip)('on a server, as a user who only owns the database', () => {
  const user = `buckslip_test_${randomUUID().slice(0, 8)}`;
  const made: FreshDatabase[] = [];
  beforeAll(() => runOnServer(SERVER, `create user ${user} password '${user}'`));
  afterAll(async () => {
    await Promise.all(made.map((place) => place.remove()));
    await runOnServer(SERVER, `drop user ${user}`);
  });

  async function newDatabase() {
    const fresh = await freshOnServer(SERVER, `owner ${user}`);
    made.push(fresh);
    const place = { ...fresh, url: Object.assign(new URL(fresh.url), { username: user, password: user }).href };
    const use = (work: (db: any) => Promise<any>) => withDatabase(place, log, work);
    return {
      use,
      rows: (sql: string) => use(async (db) => (await db.raw(sql)).rows),
      restore: (bytes: Buffer) => restoreBackup([bytes], { ...place, secret: SECRET, clock: Date.now, log }),
      backup: (receive = buffer) => use((db) => writeBackup(db, Date.now, receive)),
    };
  }

  const SCHEMA = `
    select indexdef from pg_indexes where schemaname = 'public'
    union all select conname || pg_get_constraintdef(oid) || convalidated from pg_constraint
      where connamespace = 'public'::regnamespace
    union all select pg_get_triggerdef(oid) || tgenabled::text from pg_trigger where not tgisinternal order by 1`;

  test('a cut file leaves nothing, a whole one gives the schema of a new site, and a second is refused', async () => {
    const [target, plain] = [await newDatabase(), await newDatabase()];
    await expect(target.restore(SAMPLE.subarray(0, -20))).rejects.toThrow('cut short');
    expect(await target.rows(SCHEMA)).toEqual([]);
    await expect(target.backup()).rejects.toThrow('holds no Buckslip site');

    await target.restore(SAMPLE);
    await plain.use((db) => migrate(db, migrations, log));
    expect(await target.rows(SCHEMA)).toEqual(await plain.rows(SCHEMA));
    expect(await target.rows('select leased_until from refresh_tokens')).toEqual([{ leased_until: new Date(0) }]);
    expect(await target.rows(`select from pg_stats where tablename = 'items'`)).not.toEqual([]);
    await expect(target.restore(SAMPLE)).rejects.toThrow('is not empty');
  });

  test('every row comes through as it was, and none that is written during the backup', async () => {
    const [source, target] = [await newDatabase(), await newDatabase()];
    await source.restore(SAMPLE);
    const first = await source.backup(async (bytes) => {
      await source.rows(`insert into suppressions values ('late@example.com', '', null, now())`);
      return buffer(bytes);
    });
    await target.restore(first);
    const linesOf = (bytes: Buffer) => new Set(gunzipSync(bytes).toString().split('\n').slice(1, -2));
    const [before, after] = [linesOf(first), linesOf(await target.backup())];
    // The restore is on record: the site's row and one entry.
    expect([...before].filter((line) => !after.has(line))).toEqual([expect.stringContaining('adminEmail')]);
    expect(after.size).toBe(before.size + 1);
    expect([...before].join()).not.toContain('late@example.com');
  });

  test("an older schema is loaded as it was and then migrated, without what is not Buckslip's", async () => {
    const [old, target] = [await newDatabase(), await newDatabase()];
    await old.use((db) => migrate(db, Object.fromEntries(Object.entries(migrations).slice(0, 4)), log));
    await old.rows(`
      insert into items values (gen_random_uuid(), 'claims', null, true, false, now(), '{ann}', null, 1, '', '{}');
      create table "their notes" (note text); insert into "their notes" values ('mine');
      alter table items add theirs integer`);
    expect((await target.restore(await old.backup())).leftOut).toEqual(['items.theirs', 'their notes']);
    expect(await target.rows('select list from item_lists')).toEqual([{ list: 'ann' }]);
    expect(await old.rows('select from knex_migrations')).toHaveLength(4);
  });
});
