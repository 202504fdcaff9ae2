import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT } from '../docs/pages.ts';
import { clientTypes } from './client-types.ts';

test.each(clientTypes)('$file is what the routes say (WRITE_TYPES=1 writes it)', async ({ file, source }) => {
  const filepath = join(ROOT, file);
  const expected = await format(source, { ...(await resolveConfig(filepath)), filepath });
  if (process.env.WRITE_TYPES) await writeFile(filepath, expected);
  expect(await readFile(filepath, 'utf8')).toBe(expected);
});
