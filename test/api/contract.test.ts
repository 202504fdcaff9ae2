import { readFile } from 'node:fs/promises';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { STATUS_OF } from '../../src/model/problem.ts';
import { pdf } from '../documents/sample-files.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, uniqueKey, type Site } from '../support/site.ts';

const manual = await readFile(new URL('../../docs/api.md', import.meta.url), 'utf8');
const ajv = new Ajv2020({ strict: false, validateFormats: false, code: { optimize: false } });
let site: Site;
let document: any;
let operations: { method: string; path: string; spec: any }[];
/** A value that exists, for the parameter that follows each word of a path. */
let known: Record<string, string>;

const BODIES = {
  'POST /api/folders/{name}/items': {
    subject: 'S',
    fields: { n: 1 },
    attachments: [{ filename: 'a', base64: 'YQ==' }],
  },
  'POST /api/items/{id}/transitions': { name: 'Touch' },
  'POST /api/items/{id}/answers': { choice: 'approve' },
  'POST /api/items/{id}/reassign': { from: 'cfo@example.com', to: 'ceo@example.com', external: true },
  'POST /api/batch': { operations: [{ op: 'create', folder: 'postmaster' }] },
  'PUT /api/users/{email}': { delegate: { to: 'cfo@example.com', from: '2040-01-01' } },
  'PUT /api/folders/{name}': { workflow: 'claims' },
  'PUT /api/workflows/{name}': approvalTable(
    `{ to: ['${ADMIN}', 'cfo@example.com'], self: true }`,
    { name: 'Touch', event: 'onChange', state: '*', manual: true },
    { event: 'onTimer', state: 'Pending', after: '1m', action: 'fail("Broken.")' },
  ),
};

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_LOG_LEVEL: 'silent' });
  const { admin } = site;
  document = await admin.get('/api/openapi.json');
  operations = Object.entries<object>(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, spec]) => ({ method: method.toUpperCase(), path, spec })),
  );
  const folder = await site.folder(BODIES['PUT /api/workflows/{name}'], {}, 'claims');
  // Any other kind of file would be converted again for each odd name.
  const attachments = [{ filename: 'a.pdf', content: pdf('A') }];
  await site.deliver({
    from: 'ann@example.com',
    to: `${folder}@${DOMAIN}`,
    subject: 'Taxi',
    text: 'Fare',
    attachments,
  });
  await site.wait('1m');
  const [item] = (await admin.get(`/api/items?folder=${folder}`)).items;
  const user = await site.user();
  known = {
    folders: folder,
    workflows: folder,
    items: item.id,
    attachments: item.attachments[0].hash,
    users: user.email,
    tokens: (await admin.get(`/api/users/${user.email}/tokens`)).tokens[0].id,
    incidents: (await admin.get('/api/incidents')).incidents[0].id,
    outbox: (await admin.get('/api/outbox')).messages[0].id,
  };
});
afterAll(() => site.close());

const filled = (path: string, odd?: [index: number, value: string]) =>
  path
    .split('/')
    .map((step, index, all) => (index === odd?.[0] ? odd[1] : step[0] === '{' ? (known[all[index - 1]] ?? 'x') : step))
    .join('/');
const bodySchemaOf = (spec: any) => spec.requestBody?.content['application/json']?.schema;
const bodyFor = ({ method, path, spec }) => BODIES[`${method} ${path}`] ?? (bodySchemaOf(spec) && {});

/** Sends a request, and says how the answer departs from the document, if it does. */
async function faultsOf({ method, spec }, url: string, body?: any, headers = {}): Promise<string[]> {
  // An event stream that opened would never end, so it is refused at the last step.
  const answer = await site.admin.call(method, url, body, { 'last-event-id': '999999999-0', ...headers });
  const response = answer.status >= 400 ? document.components.responses.Problem : spec.responses[answer.status];
  const schema = response?.content?.[answer.headers.get('content-type')?.split(';')[0] ?? '']?.schema;
  // The links that a browser follows are refused with a page.
  const isPage = answer.headers.get('content-type')?.startsWith('text/html');
  const isLines = answer.headers.get('content-type')?.includes('ndjson');
  const values = isLines
    ? (answer.bytes.toString().match(/[^\n]+/g) ?? []).map((line) => JSON.parse(line))
    : [answer.body];
  const fits = schema
    ? values.every((value) => ajv.validate(schema, value))
    : response && (answer.status < 400 || isPage);
  if (fits && answer.status < 500) return [];
  return [
    `${method} ${url} ${String(body).slice(0, 120)}: ${answer.status} ${schema && !fits ? ajv.errorsText() : ''}`,
  ];
}

test('the OpenAPI document is valid', async () => {
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
});

test('real answers fit the document', async () => {
  const faults = [];
  for (const one of operations) faults.push(...(await faultsOf(one, filled(one.path), bodyFor(one))));
  expect(faults).toEqual([]);
});

describe('odd input is never a fault of the server', () => {
  const IN_URL = [
    '%00',
    '%',
    '%ff',
    '%ED%A0%80',
    '__proto__',
    "'%3F",
    '-1',
    '9'.repeat(30),
    '0000-01-01',
    '9999-12-31',
    '2030-02-30',
    '%0D%0A',
    'é'.repeat(400),
  ];
  const IN_JSON = [
    'null',
    '1e999',
    '""',
    '"\\u0000"',
    '"\\ud800"',
    '"9999-12-31"',
    '[null]',
    '[{}]',
    '{"__proto__":{"toString":1}}',
    `"${'😀'.repeat(60)}"`,
  ];

  test('in a path or a query', async () => {
    const faults = [];
    for (const one of operations) {
      const steps = one.path.split('/').flatMap((step, index) => (step[0] === '{' ? index : []));
      const names = (one.spec.parameters ?? []).flatMap((parameter) =>
        parameter.in === 'query' ? parameter.name : [],
      );
      const urls = IN_URL.flatMap((odd) => [
        ...steps.map((index) => filled(one.path, [index, odd])),
        ...names.map((name) => `${filled(one.path)}?${name}=${odd}`),
      ]).concat(names.map((name) => `${filled(one.path)}?${name}=1&${name}=2`));
      faults.push(...(await Promise.all(urls.map((url) => faultsOf(one, url, bodyFor(one))))).flat());
    }
    expect(faults).toEqual([]);
  });

  test('as a body, or under any of its keys', async () => {
    const faults = [];
    for (const one of operations.filter(({ spec }) => bodySchemaOf(spec))) {
      const keys = Object.keys(bodySchemaOf(one.spec).properties ?? {});
      const withHole = keys.map((key) => JSON.stringify({ ...bodyFor(one), [key]: 'HOLE' }));
      const texts = ['"HOLE"', ...withHole].flatMap((text) => IN_JSON.map((odd) => text.replace('"HOLE"', odd)));
      texts.push('{', '['.repeat(20_000) + ']'.repeat(20_000));
      const send = (text: string) => faultsOf(one, filled(one.path), Buffer.from(text), uniqueKey());
      faults.push(...(await Promise.all(texts.map(send))).flat());
    }
    expect(faults).toEqual([]);
  });

  test.each([
    { 'content-type': 'multipart/form-data' },
    { 'content-type': 'multipart/form-data; boundary=b' },
    { 'content-encoding': 'gzip' },
    { 'content-encoding': 'unheard-of' },
    {},
  ])('in bytes that belie the headers %j', async (headers) => {
    const bytes = Buffer.from('--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n\xff', 'latin1');
    expect((await site.admin.call('POST', '/api/folders/claims/items', bytes, headers)).body.code).toBe('bad_request');
  });

  test.each([
    ['an enum', { enum: ['a'] }, { toString: 1 }],
    ['uniqueItems', { uniqueItems: true }, [{ valueOf: 1 }, { valueOf: 1 }]],
    ['a message that is cut inside a character', { enum: ['a'] }, '😀'.repeat(60)],
  ])("in a table's fields: %s", async (_name, schema, value) => {
    const folder = await site.folder({
      fields: { properties: { value: schema } },
      rows: [{ event: 'onCreate', newState: 'A' }],
    });
    const { body } = await site.admin.call('POST', `/api/folders/${folder}/items`, { fields: { value } }, uniqueKey());
    expect(body.code).toBe('invalid_fields');
  });

  test("as a batch's op", async () => {
    expect((await site.admin.call('POST', '/api/batch', { operations: [{ op: { toString: 1 } }] })).status).toBe(400);
  });

  test('and an empty expiry makes no token that lasts for ever', async () => {
    expect((await site.admin.call('POST', `/api/users/${known.users}/tokens`, { expiresAt: '' })).status).toBe(400);
  });
});

describe('the manual', () => {
  test('has examples that run', async () => {
    const blocks = Array.from(manual.matchAll(/^```http\n(.*?)^```/gms), ([, block]) => block);
    expect(blocks.length).toBeGreaterThan(0);
    let id = '';
    const parse = (block: string) => {
      const [head, body] = block.replaceAll('ITEM_ID', id).trim().split('\n\n');
      const [first, ...lines] = head.split('\n');
      return {
        words: first.split(' '),
        headers: Object.fromEntries(lines.map((line) => line.split(': '))),
        body: body && JSON.parse(body),
      };
    };
    for (let index = 0; index < blocks.length; index += 2) {
      const { words, headers, body } = parse(blocks[index]);
      const answer = await site.admin.call(words[0], words[1], body, headers);
      id ||= answer.body.id ?? '';
      const shown = parse(blocks[index + 1]);
      expect({ ...answer, headers: Object.fromEntries(answer.headers) }).toMatchObject({
        status: Number(shown.words[1]),
        headers: Object.fromEntries(new Headers(shown.headers)),
        body: shown.body,
      });
    }
  });

  test('names every code, and only routes that exist', () => {
    expect(Object.keys(STATUS_OF).filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
    const routes = operations.map(({ method, path }) => `${method} ${path.replace(/\{(\w+)\}/g, ':$1')}`);
    const named = Array.from(manual.matchAll(/^\| `([A-Z]+ \/[^`]+)`/gm), ([, route]) => route);
    expect(named.filter((route) => !routes.includes(route))).toEqual([]);
  });
});
