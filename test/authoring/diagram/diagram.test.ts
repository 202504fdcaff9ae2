import { DomUtils, parseDocument } from 'htmlparser2';
import { TableTools } from '../../../src/authoring/table-tools.ts';
import { drawMermaid } from '../../../src/authoring/diagram/mermaid.ts';
import { drawSvg } from '../../../src/authoring/diagram/svg.ts';
import { blocksOf, textOf } from '../../docs/pages.ts';

const elementsOf = (table: object) =>
  DomUtils.findAll(() => true, parseDocument(drawSvg(table), { xmlMode: true }).children);
const textsOf = (table: object) =>
  elementsOf(table)
    .filter(({ name }) => name === 'text')
    .map((one) => DomUtils.textContent(one));
const named = (name: string) => ({ rows: [{ name, event: 'onCreate', newState: name }] });
const chain = (length: number) => ({
  rows: Array.from({ length }, (_, i) => ({ event: 'onChange', state: `S${i}`, newState: `S${i + 1}` })),
});

test("the manual's example", () => {
  const [[json], [mermaid]] = ['json', 'mermaid'].map((language) =>
    blocksOf('docs/reference/authoring.md#diagrams-and-differences', language),
  );
  expect(drawMermaid(JSON.parse(json.code))).toBe(mermaid.code);
});

test.each(['invoices', 'helpdesk', 'renewals', 'leave'])('the SVG of %s names every row and state', (name) => {
  const table = JSON.parse(textOf(`workflows/${name}.json`));
  const names = table.rows.flatMap((row) => [row.name ?? [], row.newState ?? []].flat());
  expect(textsOf(table)).toEqual(expect.arrayContaining(names));
  expect(drawSvg(table)).not.toMatch(/NaN|undefined/);
});

test('rows for any state, rows that enter again, and deletions', () => {
  const rows = [
    { name: 'Stop', event: 'onChange', state: '*', manual: true, by: ['creator'], newState: 'A' },
    { name: 'Again', event: 'onTimer', state: 'A', after: '1d', newState: 'A' },
    { name: 'Purge', event: 'onDelete', state: 'A' },
  ];
  expect(
    drawMermaid({ rows })
      .split('\n')
      .map((line) => line.trim()),
  ).toEqual(
    expect.arrayContaining([
      'state "Any state" as s0',
      's0 --> s1 : Stop (manual by creator)',
      's1 : Again (after 1d, enters again)',
      's1 --> s2 : Purge (delete)',
    ]),
  );
});

test.each(['<script>a</script> &amp;', '" as x %%{init}%% #35;', '[*] --> **b**', 'direction LR', '__proto__'])(
  '%j stays text',
  (name) => {
    expect(textsOf(named(name))).toEqual([name, name, 'create']);
    const [, label] = /state "(.*)" as/.exec(drawMermaid(named(name)));
    expect(label.replace(/#\d+;/g, '')).not.toMatch(/[<>"%#;*[_]|direction /);
    expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code))).toBe(name);
  },
);

test('control characters are replaced', () => {
  expect(textsOf(named('a\nb\u001b'))[0]).toBe('a b\uFFFD');
});

test('what cannot be drawn is refused with the cause', () => {
  expect(() => drawSvg({ rows: [{ event: 'onChnage' }] })).toThrow('did you mean "onChange"?');
  expect(() => drawSvg(chain(501))).toThrow('up to 500 arrows');
  expect(drawSvg({ rows: [] })).toContain('width="1" height="1"');
});

test('the desk ends work that passes its limit, and turns away a crowd', async () => {
  const tools = new TableTools(0);
  const rows = Array.from({ length: 400 }, (_, i) => ({
    event: 'onChange',
    state: `S${i % 97}`,
    newState: `S${(i * 7) % 89}`,
  }));
  const jobs = [tools.run('svg', { rows }), ...Array.from({ length: 8 }, () => tools.run('export', chain(1)))];
  const codes = await Promise.all(jobs.map((job) => job.catch((error) => error.problem.code)));
  expect([codes[0], codes[8]]).toEqual(['too_large', 'overloaded']);
}, 60_000);
