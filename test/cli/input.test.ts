import { ApiFailure, connect, path } from '../../src/cli/api.ts';
import { fieldsOf } from '../../src/cli/commands/items.ts';
import { isOwnServer, localSite, parseEnvFile } from '../../src/cli/environment.ts';
import { JsonDocument } from '../../src/cli/json-document.ts';
import { readSettings } from '../../src/server/settings.ts';

test('a refusal with several problems names each once', () => {
  const problems = ['/a', '/b'].map((at) => ({ path: at, message: 'is required' }));
  const detail = 'The fields do not fit: /a is required; /b is required.';
  expect(new ApiFailure({ code: 'invalid_fields', detail, problems }).lines).toEqual([
    'The fields do not fit (invalid_fields)',
    '  /a is required',
    '  /b is required',
  ]);
});

describe('fields', () => {
  test.each([
    ['42', 42],
    ['-84.50', -84.5],
    ['true', true],
    ...['007', '1,200', '1e3', '0x10', '+44', '', 'a=b', 'null', '1234567890123456'].map((text) => [text, text]),
  ])('n=%s is %j', async (text, value) => {
    expect(await fieldsOf({ field: [`n=${text}`] })).toEqual({ n: value });
  });

  test.each([
    [{ field: ['n'] }, 'must be name=value'],
    [{ field: ['n=1'], fields: '{"n": 2}' }, 'given twice'],
    [{ fields: '[]' }, 'must be a JSON object'],
    [{ fields: '{"n": 12345678901234567890}' }, 'too large to keep exactly'],
  ])('%j is refused', (options, message) => expect(fieldsOf(options)).rejects.toThrow(message));
});

describe('a JSON document', () => {
  test.each([
    ['{\n  "a": 1\n  "b": 2\n}', 't:3:3: comma expected'],
    ['[{ "a": 1,\r\n   "a": 2 }]', 't:2:4: "a" is given twice'],
    ['{ “a”: 1 }', 't:1:3: this is not JSON'],
    ['// nothing', 't:1:1: it is empty'],
  ])('%j is refused at its place', (text, message) => expect(() => new JsonDocument('t', text)).toThrow(message));

  test('that is nested without end is refused', () => {
    expect(() => new JsonDocument('t', '['.repeat(100_000))).toThrow('nested too deeply');
  });

  test.each([
    ['', 't:1:1'],
    ['/a~1b', 't:2:2'],
    ['/a~1b/1/c', 't:3:4'],
    ['/a~1b/1/missing', 't:3:2'],
  ])('places %j at %s', (pointer, place) => {
    expect(new JsonDocument('t', '{\n "a/b": [0,\n { "c": 1 }] }').placeOf(pointer)).toBe(place);
  });
});

describe('.env', () => {
  test('may have comments, indents, quotes, export and any line ending', async () => {
    const text = '# a\r\n  # b\r\n \r\n\tBUCKSLIP_PORT = 1 # c\rexport\tBUCKSLIP_DATA="a # b" #c\nBUCKSLIP_HOST=h';
    expect(await parseEnvFile(text)).toEqual({ BUCKSLIP_PORT: '1', BUCKSLIP_DATA: 'a # b', BUCKSLIP_HOST: 'h' });
  });

  test("may have empty values, a script's value of several lines, and other programs' names", async () => {
    const others = 'BUCKET_NAME=a#b\nBUCKET_NAME="a\\"b"\nDATABASE_SSL=on\nKEY="a\nb"\n';
    const ours = `BUCKSLIP_URL= # none\nBUCKSLIP_SCRIPT_KEY="a\r\nb=c"\nBUCKSLIP_TOKEN=it's=1\nBUCKSLIP_DATA='C:\\new'`;
    expect(await parseEnvFile(others + ours)).toEqual({
      BUCKSLIP_URL: '',
      BUCKSLIP_SCRIPT_KEY: 'a\nb=c',
      BUCKSLIP_TOKEN: "it's=1",
      BUCKSLIP_DATA: 'C:\\new',
    });
  });

  test.each([
    ['BUCKSLIP_SECRET: hunter2', ':3: This line cannot be read'],
    ['set BUCKSLIP_SECRET=hunter2', ':3: This line cannot be read'],
    ['$env:BUCKSLIP_SECRET="hunter2"', ':3: This line cannot be read'],
    ['BUCKSLIP_SECRET=a\nhunter2', ':4: This line cannot be read'],
    ['BUCKSLIP_SECRET=hunter2\n\nexport BUCKSLIP_SECRET=', ':5: BUCKSLIP_SECRET is already set on line 3'],
    ['BUCKSLIP_SMPT_URL=hunter2', ':3: BUCKSLIP_SMPT_URL is no setting; did you mean "BUCKSLIP_SMTP_URL"?'],
    ['BUCKSLIP_MAIL_RELAY_PASSWORD=hunter2', 'is no setting; "buckslip serve --help" lists them'],
    ['buckslip_secret=hunter2', 'did you mean "BUCKSLIP_SECRET"?'],
    ['BUKSLIP_SECRET=hunter2', 'did you mean "BUCKSLIP_SECRET"?'],
    ['database_url=hunter2', 'did you mean "DATABASE_URL"?'],
    ['BUCKSLIP_SECRET="hunter2', 'do not close at its end'],
    ['BUCKSLIP_SECRET="hunter2" and more', 'do not close at its end'],
    ['BUCKSLIP_SECRET=“hunter2”', 'curly quotes'],
    ['BUCKSLIP_SECRET=hunter2#3', 'runs into a "#"'],
    ['BUCKSLIP_SECRET=#hunter2', 'runs into a "#"'],
    ['BUCKSLIP_DATA="C:\\new\\hunter2"', 'has a line break'],
    ['SIZE="5\nBUCKSLIP_SECRET=hunter2\nOTHER=6"', ':3: The quotes that open here do not close until after BUCKSLIP_S'],
  ])('%j is refused with its line, and without its value', async (lines, message) => {
    const error = await parseEnvFile(`A="two\nlines"\n${lines}\n`).catch((thrown) => thrown);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain('hunter2');
  });
});

describe('finding the server', () => {
  test("a client's defaults are the server's", () => {
    const { http, smtp, data: dataDir } = readSettings({});
    const [url, smtpUrl] = [`http://${http.host}:${http.port}`, `smtp://${smtp.host}:${smtp.port}`];
    expect(localSite({})).toEqual({ url, smtpUrl, dataDir });
  });

  test.each([
    ['http://127.0.0.1:8025', {}, true],
    ['http://localhost:8025/', { BUCKSLIP_HOST: '0.0.0.0' }, true],
    ['http://127.0.0.1:8026', {}, false],
    ['https://flow.example.com', { BUCKSLIP_URL: 'https://flow.example.com' }, false],
    ['http://flow.example.com:8025', { BUCKSLIP_HOST: 'flow.example.com' }, false],
  ])("%s with %j is this machine's own server: %s", (url, environment, isOwn) => {
    expect(isOwnServer(url, environment)).toBe(isOwn);
  });

  test('the kept token is for no other server', () =>
    expect(connect({}, 'https://flow.example.com')).rejects.toThrow('Set BUCKSLIP_TOKEN to a token for'));

  test("an empty token does not fall back to the administrator's", () =>
    expect(connect({ BUCKSLIP_TOKEN: '', BUCKSLIP_ADMIN_TOKEN: 'admin' })).rejects.toThrow('is empty'));
});

test('a name stays one segment of a path', () => {
  expect(path`/items/${'a/b?c'}/audit`).toBe('/items/a%2Fb%3Fc/audit');
  for (const name of ['', '.', '..']) expect(() => path`/items/${name}/audit`).toThrow('is no name or id');
});
