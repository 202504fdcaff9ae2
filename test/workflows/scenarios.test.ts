import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runBuckslip } from '../cli/run.ts';

const cwd = fileURLToPath(new URL('../../workflows/', import.meta.url));

test('the scenarios of every sample pass, and fire all its rows', async () => {
  const tables = readdirSync(cwd, { recursive: true, encoding: 'utf8' }).filter(
    (file) => /(?<!\.test)\.json$/.test(file) && !file.startsWith('setup'),
  );
  const { code, stdout } = await runBuckslip(['test', '--cover', ...tables], { cwd });
  expect(stdout).not.toContain('FAIL');
  expect([code, stdout.match(/^ok /gm)?.length]).toEqual([0, tables.length]);
});
