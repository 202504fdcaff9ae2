import { checkScenarioFile } from '../../../src/authoring/scenarios/check-file.ts';
import { ExpectSchema, ScenarioFileSchema, StepSchema } from '../../../src/authoring/scenarios/format.ts';
import { proseOf } from '../../docs/pages.ts';

const withSteps = (...steps: object[]) => ({ people: { ann: {}, max: {} }, scenarios: [{ name: 'One', steps }] });

test.each([
  [{ craete: 'Taxi', by: 'ann' }, '/craete', 'did you mean "create"?'],
  [{ create: 'Taxi' }, '', '"create" needs "by"'],
  [{ create: 'Taxi', by: 'anne' }, '/by', 'did you mean "ann"?'],
  [{ create: 'Taxi', by: 'creator' }, '/by', 'is not in people'],
  [{ mail: 'Taxi', by: 'ann', fields: {} }, '/fields', 'does not go with "mail"'],
  [{ wait: '1d', answer: 'approve' }, '/answer', 'make it two steps'],
  [{ expect: { state: 'Done' } }, '', 'move "expect" into the step'],
  [{ delete: false, by: 'ann' }, '/delete', 'cannot be false'],
  [{ wait: '01/02/2031' }, '/wait', 'must be a date such as'],
  [{ wait: '1d', expect: { status: 'Done' } }, '/expect/status', 'did you mean "state"?'],
  [{ wait: '1d', expect: { refused: 'forbiden' } }, '/expect/refused', 'did you mean "forbidden"?'],
  [{ wait: '1d', expect: { mail: [] } }, '/expect/mail', 'write "noMail": true'],
  [{ wait: '1d', expect: { mail: [{ to: [] }] } }, '/expect/mail/0/to', 'checks nothing'],
  [{ wait: '1d', expect: { mail: { text: [] } } }, '/expect/mail/text', 'checks nothing'],
  [{ wait: '1d', expect: { fields: {} } }, '/expect/fields', 'checks nothing'],
  [{ wait: '1d', expect: { noMail: ['ann', 'maxx'] } }, '/expect/noMail/1', 'did you mean "max"?'],
  [{ people: { max: { delegate: { to: 'max' } } } }, '/people/max/delegate', 'their own delegate'],
  [{ people: { bo: { aliases: ['b'] }, bea: { aliases: ['b'] } } }, '/people/bea', "someone else's too"],
  [{ people: { 'Bo Berg': {} } }, '/people/Bo Berg', 'must be an address'],
])('the step %j is an error', (step, path, words) => {
  expect(checkScenarioFile(withSteps(step)).findings).toEqual([
    { path: `/scenarios/0/steps/0${path}`, message: expect.stringContaining(words) },
  ]);
});

test('a short name is known from the step that adds it', () => {
  const [adds, uses] = [{ people: { bo: {} } }, { create: 'Taxi', by: 'Bo' }];
  expect(checkScenarioFile(withSteps(adds, uses)).findings).toBeUndefined();
  expect(checkScenarioFile(withSteps(uses, adds)).findings).toHaveLength(1);
});

test.each(['zoe\u0308', "o'brien", 'ann.archer'])('%s can be a short name', (name) => {
  expect(checkScenarioFile(withSteps({ people: { [name]: {} } }, { create: '', by: name })).findings).toBeUndefined();
});

test('the manual names every key', () => {
  const keys = [ScenarioFileSchema, StepSchema, ExpectSchema].flatMap(({ properties }) => Object.keys(properties));
  const manual = proseOf('docs/reference/authoring.md#scenarios');
  expect(keys.filter((key) => key !== '$schema' && !new RegExp(`\`"?${key}[\`"]`).test(manual))).toEqual([]);
});
