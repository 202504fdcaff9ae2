import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { tableJsonSchema } from '../../../src/authoring/table-schema.ts';
import { RESTRICTED_NAMES } from '../../../src/engine/check/warnings/names.ts';
import { requestView } from '../../../src/engine/requests/tally.ts';
import { scopeOf, userView } from '../../../src/engine/scope.ts';
import { GIVEN_NAMES, GIVEN_OBJECTS } from '../../../src/engine/scripts.ts';
import { AskSchema, MailSchema } from '../../../src/model/effect.ts';
import { newUser } from '../../../src/model/user.ts';
import { valueOf } from '../../sandbox/quickjs/harness.ts';
import { openCase } from '../../support/engine.ts';

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const sorted = (names) => [...new Set(names)].sort();

describe('table.schema.json', () => {
  const schema = JSON.parse(read('schemas/table.schema.json'));
  const fits = new Ajv({ strict: false }).compile(schema);

  test('is what scripts/write-schema.js writes', () => {
    expect(schema).toEqual(JSON.parse(JSON.stringify(tableJsonSchema())));
  });

  test('describes every key', () => {
    const { rows, rules } = schema.properties;
    const keys = [schema, rows.items, rules.items].flatMap(({ properties }) => Object.entries<any>(properties));
    expect(keys.filter(([, { description }]) => !description)).toEqual([]);
  });

  test('takes the samples, a script file and any letter case, and refuses slips', () => {
    const samples = readdirSync(new URL('../../../workflows', import.meta.url)).filter((name) =>
      /^(?!samples)\w+\.json$/.test(name),
    );
    expect(samples.filter((name) => !fits(JSON.parse(read(`workflows/${name}`))))).toEqual([]);
    expect(fits({ scriptFile: 'a.js', rows: [{ event: 'OnCreate' }] })).toBe(true);
    expect(fits({ rows: [{ event: 'onChnage' }] })).toBe(false);
    expect(fits({ scriptFile: 'a.js', script: '', rows: [] })).toBe(false);
  });
});

describe('scripts.d.ts and the table check', () => {
  const types = read('schemas/scripts.d.ts');
  const keysOf = (name: string) => {
    const body = new RegExp(`interface ${name} [^]*?\\n  }`).exec(types)![0];
    return [...body.matchAll(/^ {4}(?:readonly )?(\w+)\??[:(]/gm)].map(([, key]) => key);
  };

  test("know the sandbox's names", async () => {
    const real = await valueOf('Object.getOwnPropertyNames(globalThis)');
    const declared = [...types.matchAll(/^declare (?:const|function) (\w+)/gm)].map(([, name]) => name);
    expect(sorted(declared)).toEqual(sorted([...GIVEN_NAMES, 'store', 'require', 'fetch']));
    expect(RESTRICTED_NAMES.filter((name) => !real.includes(name) && !(name in Object.prototype))).toEqual([]);
    expect(real.filter((name) => /^[a-z]/.test(name) && !RESTRICTED_NAMES.includes(name))).toEqual([]);
  });

  test('know the keys of what scripts are given', async () => {
    const { item, entry } = (await openCase({ to: 'boss@example.com' })).created;
    const received = { from: null, text: '', via: 'api', choice: null, comment: null, outcome: null };
    const scope = scopeOf({ item, entry, input: { item } }, { received });
    const real = {
      Item: Object.keys(scope.previous()),
      Event: [...Object.keys(scope.event), 'to'],
      Reply: Object.keys(scope.reply()),
      Request: Object.keys(requestView(item.request)),
    };
    for (const [name, keys] of Object.entries(real)) {
      expect(sorted(keysOf(name))).toEqual(sorted(keys));
      expect(sorted(GIVEN_OBJECTS.get(name.toLowerCase()))).toEqual(sorted(keys));
    }
    expect(sorted(keysOf('User'))).toEqual(sorted(Object.keys(userView(newUser('a@example.com', {})))));
  });

  test.each([
    ['AskOptions', AskSchema],
    ['MailOptions', MailSchema],
  ])('know the %s', (name, { properties }) => {
    expect(sorted([...keysOf(name), ...keysOf('MailParts')])).toEqual(sorted(Object.keys(properties)));
  });
});
