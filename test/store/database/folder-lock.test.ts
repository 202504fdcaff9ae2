import fs from 'node:fs';
import { join } from 'node:path';
import { lockFolder } from '../../../src/store/database/folder-lock.ts';
import { emptyFolder } from '../../support/database.ts';

let folder;
beforeEach(async () => (folder = await emptyFolder()));
afterEach(() => folder.remove());

test.each([
  ['short', 'data'],
  ['long', 'é'.repeat(100)],
])('one of many claimants wins a folder with a %s path, and frees it', async (_, name) => {
  const path = join(folder.dataDir, name);
  const claims = await Promise.allSettled(Array.from({ length: 8 }, () => lockFolder(path)));
  const winners = claims.filter((claim) => claim.status === 'fulfilled');
  expect(winners).toHaveLength(1);
  winners[0].value();
  (await lockFolder(path))();
  expect(fs.readdirSync(join(path, 'lock'))).toEqual([]);
});

test('another name for the folder has the same lock', async () => {
  const alias = join(folder.dataDir, 'alias');
  fs.symlinkSync(folder.dataDir, alias);
  const unlock = await lockFolder(folder.dataDir);
  await expect(lockFolder(alias)).rejects.toThrow('another Buckslip process');
  unlock();
});
