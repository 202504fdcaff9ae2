// The steps that no person takes: a child or the parent changes state, or a call is answered.
import { IntegerInput } from '../../../settings/fields.tsx';
import { Checkbox, Input } from '../../../ui/form.tsx';
import { readJson } from '../draft/json-text.ts';
import type { Outline } from '../draft/outline.ts';
import type { Step } from './defaults.ts';
import { JsonField } from './json-field.tsx';

const VERBS = {
  child: { event: 'onChild', words: 'A child changes state' },
  parent: { event: 'onParent', words: 'The parent changes state' },
  result: { event: 'onResult', words: 'A call is answered' },
};
type Verb = keyof typeof VERBS;

export interface News {
  number: number | '';
  state: string;
  open: boolean;
  status: number | '';
  json: string;
}

export const FIRST_NEWS: News = { number: 1, state: 'Approved', open: false, status: 200, json: '{}' };

export const isNews = (verb: string): verb is Verb => Object.hasOwn(VERBS, verb);

/** Those for which the table has a row. */
export const newsFor = ({ rows }: Outline): [verb: string, words: string][] =>
  Object.entries(VERBS)
    .filter(([, { event }]) => rows.some((row) => row.event === event))
    .map(([verb, { words }]) => [verb, words]);

export function newsStep(verb: Verb, { number, state, open, status, json }: News): Step {
  const given = readJson(json).value;
  if (verb === 'result') return { result: status === '' ? { status: null } : { status, body: given } };
  const change = { state: state.trim() || null, open, fields: given };
  return verb === 'child' ? { child: { number: Number(number), ...change } } : { parent: change };
}

export function NewsFields({ verb }: { verb: Verb }) {
  if (verb === 'result') {
    return (
      <>
        <IntegerInput name="news.status" label="HTTP status" hint="Empty: no answer came." />
        <JsonField name="news.json" label="The body, as JSON" />
      </>
    );
  }
  return (
    <>
      {verb === 'child' && <IntegerInput name="news.number" label="Which child" hint="The first is 1." required />}
      <Input name="news.state" label="Its new state" hint="Empty: it is deleted." />
      <Checkbox name="news.open" label="It is still open" />
      <JsonField name="news.json" label="Its changed fields, as JSON" />
    </>
  );
}
