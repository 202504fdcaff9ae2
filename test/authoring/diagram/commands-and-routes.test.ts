import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBuckslip } from '../../cli/run.ts';
import { startSite } from '../../support/site.ts';

const table = (newState: string) => ({ rows: [{ event: 'onCreate', newState }] });
const cwd = mkdtempSync(join(tmpdir(), 'buckslip-drawing-'));
const read = (file: string) => readFileSync(join(cwd, file), 'utf8');
let site: Awaited<ReturnType<typeof startSite>>;

const buckslip = (line: string) =>
  runBuckslip(line.split(' '), { cwd, env: { BUCKSLIP_URL: site.server().url, BUCKSLIP_TOKEN: site.admin.token } });
const post = (path: string, body: object) => site.admin.call('POST', `/api/authoring/${path}`, body);

beforeAll(async () => {
  site = await startSite();
  for (const state of ['A', 'B']) await site.admin.ok('PUT', '/api/workflows/claims', table(state));
}, 60_000);

afterAll(async () => {
  await site.close();
  rmSync(cwd, { recursive: true });
});

test('the routes take tables and published versions', async () => {
  const [diagram, diff, csv, missing, faulty] = await Promise.all([
    post('diagram', { table: table('C'), format: 'svg' }),
    post('diff', { from: 'claims@1', to: 'claims' }),
    post('rows/export', { table: 'claims@1' }),
    post('diagram', { table: 'claims@3' }),
    post('diagram', { table: { rows: 1 } }),
  ]);
  expect(diagram.body.diagram).toContain('>C</text>');
  expect(diff.body.states).toEqual({ gained: ['B'], lost: ['A'] });
  expect([missing.body.code, faulty.body.code]).toEqual(['not_found', 'invalid_workflow']);
  expect((await post('rows/import', { csv: csv.bytes.toString() })).body.table).toEqual(table('A'));
}, 60_000);

test('commands read published versions, and overwrite nothing unasked', async () => {
  const text = `{\n  // Ours.\n  "scriptFile": "common.js",\n  "rows": ${JSON.stringify(table('Z').rows)}\n}\n`;
  writeFileSync(join(cwd, 'claims.json'), text);
  writeFileSync(join(cwd, 'common.js'), 'const LIMIT = 5;');
  await buckslip('rows export claims@1 -o rows.csv');
  expect(await buckslip('diagram claims.json -o rows.csv')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--force'),
  });

  const unasked = await buckslip('rows import rows.csv --into claims.json');
  expect(unasked).toMatchObject({ code: 1, stdout: expect.stringContaining('States gained: A') });
  expect(read('claims.json')).toBe(text);

  expect((await buckslip('rows import rows.csv --into claims.json --force')).code).toBe(0);
  expect(read('claims.json')).toContain('// Ours.\n  "scriptFile": "common.js"');
  const diff = await buckslip('diff claims@1 claims.json --exit-code');
  const sides = 'Old: the published table claims, version 1\nNew: the file claims.json\n\n';
  expect(diff).toMatchObject({ code: 1, stdout: `${sides}Table: changed\n  script:\n    + const LIMIT = 5;\n` });
}, 60_000);
