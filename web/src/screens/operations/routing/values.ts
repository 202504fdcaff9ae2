import { call, type ResponseOf } from '../../../api/call.ts';
import { withoutEmpty } from '../../../settings/changes.ts';
import type { Editable } from '../../../settings/editor.tsx';
import { listOf, oneOrMany } from '../../../settings/rule-list.tsx';

export type Routing = ResponseOf<'GET /routing'>;
type Rule = Routing['rules'][number];

export const CONDITIONS = {
  envelopeTo: 'Sent to',
  from: 'From',
  subject: 'Subject',
  source: 'Fetched from the mailbox',
  envelopeFrom: 'Envelope sender',
};
type Condition = keyof typeof CONDITIONS;

export interface RuleValues extends Record<Condition, string[]> {
  name: string;
  folder: string;
  headers: { name: string; patterns: string[] }[];
}

export interface Values {
  mode: Routing['mode'];
  catchAll: string;
  rules: RuleValues[];
}

const eachCondition = <Value>(of: (key: Condition) => Value) =>
  Object.fromEntries(Object.keys(CONDITIONS).map((key) => [key, of(key as Condition)])) as Record<Condition, Value>;

export const ruleValuesOf = (rule: Rule): RuleValues => ({
  name: rule.name ?? '',
  folder: rule.folder,
  ...eachCondition((key) => listOf(rule[key])),
  headers: Object.entries(rule.headers ?? {}).map(([name, patterns]) => ({ name, patterns: listOf(patterns) })),
});

const ruleOf = (rule: RuleValues) =>
  withoutEmpty({
    name: rule.name,
    ...eachCondition((key) => oneOrMany(rule[key])),
    headers: Object.fromEntries(rule.headers.map(({ name, patterns }) => [name, oneOrMany(patterns)])),
    folder: rule.folder,
  }) as Rule;

export const routingOf = ({ mode, rules, catchAll }: Values): Routing => ({
  mode,
  rules: rules.map(ruleOf),
  catchAll: catchAll || null,
});

export const ROUTING: Editable<Routing, Values> = {
  valuesOf: (doc) => ({
    mode: doc?.mode ?? 'first',
    catchAll: doc?.catchAll ?? '',
    rules: doc?.rules.map(ruleValuesOf) ?? [],
  }),
  bodyOf: routingOf,
  read: () => call('GET /routing'),
  put: (_name, body) => call('PUT /routing', { body }),
};
