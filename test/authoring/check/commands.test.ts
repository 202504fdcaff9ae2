import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run, runBuckslip } from '../../cli/run.ts';

const TSC = fileURLToPath(new URL('../../../node_modules/typescript/bin/tsc', import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'buckslip-check-'));
const buckslip = (...args: string[]) => runBuckslip(args, { cwd });
const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);

afterAll(() => rmSync(cwd, { recursive: true }));

test('init writes a table that checks, passes its scenarios and has types, and it overwrites nothing', async () => {
  expect(await buckslip('init', 'chairs')).toMatchObject({ code: 0 });
  expect(await buckslip('check', '--strict', 'chairs.json', 'chairs.test.json')).toMatchObject({
    code: 0,
    stdout: 'chairs.json: no errors, no warnings, 2 rules proved.\n',
  });
  expect(await buckslip('test', '--cover', 'chairs.json')).toMatchObject({ code: 0 });

  write(
    'more.js',
    'store.list({ open: true }).items.map((one) => html`${one.id}`);\nask({ polcy: "any" });\nitem.id = "";',
  );
  const { stdout } = await run(process.execPath, [TSC, '-p', 'jsconfig.json'], { cwd });
  expect(stdout.match(/^\S+\(\d+/gm)).toEqual(['more.js(2', 'more.js(3']);

  write('chairs.js', '// mine');
  expect(await buckslip('init', 'chairs')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is there already'),
  });
  expect(readFileSync(join(cwd, 'chairs.js'), 'utf8')).toBe('// mine');
}, 60_000);

test('check points into JSON strings and script files, and fails on warnings only with --strict', async () => {
  const lines = [
    '{ "scriptFile": "slips.js", // a comment',
    '  "rows": [{ "event": "onCreate", "newState": "Open",',
    '    "condition": "\\"\\u00e9\\" !==\\n itme.id",',
    '    "action": ["audit(1);\\naudit(2);", "audit(\\"a\\");\\n remnd();",],',
    '}] }',
  ];
  write('slips.json', `\uFEFF${lines.join('\r\n')}`);
  write('slips.js', '// first\r\nconst a = () => item.feilds;');
  const { code, stdout } = await buckslip('check', 'slips.json');
  expect(code).toBe(0);
  expect(stdout.match(/^\S+ warning/gm)).toEqual([
    'slips.js:2:22: warning',
    `slips.json:3:${lines[2].indexOf('itme') + 1}: warning`,
    `slips.json:4:${lines[3].indexOf('remnd') + 1}: warning`,
  ]);
  expect(stdout).toContain('warning: row 1, condition: ');
  expect(stdout).toContain('warning: row 1, action: ');
  expect(await buckslip('check', '--strict', 'slips.json')).toMatchObject({ code: 1 });
}, 60_000);

test("one file's faults do not hide another's", async () => {
  write('torn.json', '{ "rows": [');
  write('wrong.json', '{ "rows": [\n  { "event": "onCraete", "newState": "Open" }] }');
  const { code, stdout } = await buckslip('check', '--json', 'absent.json', 'torn.json', 'wrong.json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).results).toMatchObject([
    { unreadable: expect.stringContaining('no such file') },
    { unreadable: expect.stringContaining('torn.json:1:12') },
    { errors: [{ line: 2, column: 5, path: '/rows/0/event', message: expect.stringContaining('"onCreate"?') }] },
  ]);
}, 60_000);
