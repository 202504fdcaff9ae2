import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBuckslip } from '../../cli/run.ts';
import { blocksOf, ROOT } from '../../docs/pages.ts';

const example = blocksOf('docs/reference/authoring.md#scenarios', 'json')[0].code;
let cwd: string;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), 'buckslip-scenarios-'));
  copyFileSync(join(ROOT, 'workflows/expenses.json'), join(cwd, 'expenses.json'));
});
afterEach(() => rmSync(cwd, { recursive: true }));

const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
const buckslipTest = (...args: string[]) => runBuckslip(['test', ...args], { cwd });

test("the manual's example passes, but not with --cover", async () => {
  write('expenses.test.json', example);
  const { code, stdout } = await buckslipTest('expenses.json', 'expenses.test.json');
  expect([code, stdout.match(/^ok .*/gm)]).toEqual([0, ['ok    expenses.test.json: 1 scenario, 5 of 8 rows']]);
  expect(stdout).toMatch(/expenses\.json:\d+:5: no scenario fires Withdraw/);
  expect((await buckslipTest('--cover')).code).toBe(1);
});

test('a failure reads as in the manual', async () => {
  write('expenses.test.json', example.replace('"reply": "Approved",', '"reply": "Approved?",'));
  expect(await buckslipTest()).toMatchObject({
    code: 1,
    stdout: blocksOf('docs/reference/authoring.md#scenarios', 'text')[0].code,
  });
});

test("scripts come from files, and one file's fault does not hold back the others", async () => {
  const rows = [{ event: 'onCreate', condition: 'isSmall()', newState: 'Paid' }];
  const steps = [{ create: 'Tea', by: 'bo@example.org', expect: { state: 'Paid' } }];
  write('petty.json', JSON.stringify({ use: ['money'], scriptFile: 'petty.js', rows }));
  write('petty.js', 'const isSmall = () => LIMIT > 0;');
  write('money.js', 'const LIMIT = 50;');
  write('petty.test.json', JSON.stringify({ scripts: { money: 'money.js' }, scenarios: [{ name: 'Tea', steps }] }));
  write('expenses.test.json', '// Ours\n{ "scenarios": [{ "name": "A", "steps": [{ "wiat": "1d" }] }], }');
  const { code, stdout } = await buckslipTest('--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).files).toMatchObject([
    { passed: false, errors: [expect.stringMatching(/^expenses\.test\.json:2:44: .*did you mean "wait"/)] },
    { passed: true },
  ]);
});

test('finding nothing to play is a failure', async () => {
  expect(await buckslipTest()).toMatchObject({ code: 1, stderr: expect.stringContaining('no scenario file') });
  write('expenses.test.json', example);
  expect(await buckslipTest('--only', 'zebra')).toMatchObject({ code: 1, stderr: expect.stringContaining('zebra') });
});
