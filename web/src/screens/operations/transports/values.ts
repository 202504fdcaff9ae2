import { HIDDEN } from '../../../../../src/model/configuration.ts';
import type { ResponseOf } from '../../../api/call.ts';
import { withoutEmpty } from '../../../settings/changes.ts';
import { listOf, oneOrMany } from '../../../settings/rule-list.tsx';
import { loginFor, loginMethodOf, withFormerLogins, type LoginMethod } from '../server-fields.tsx';

export type Transport = ResponseOf<'GET /transports/:name'>;
type Rule = NonNullable<Transport['rules']>[number];

export const TYPES = {
  smtp: 'A mail server (SMTP)',
  sendmail: 'The sendmail program',
  maildir: 'A Maildir on the server',
  discard: 'Nowhere: it is discarded',
  classifier: 'Other transports, by rules',
};

export interface RuleValues extends Record<'from' | 'to' | 'folder' | 'use', string[]> {
  minBytes: number | '';
  maxBytes: number | '';
  urgent: string;
}

export interface Values extends Partial<Omit<Transport, 'rules' | 'dkim' | 'rate'>> {
  way: LoginMethod;
  rate: { messages: number | ''; per: string };
  keys: { domain: string; selector: string; privateKey?: string }[];
  /** All but the last, which has no conditions. */
  rules: RuleValues[];
  otherwise: string[];
}

export const ruleValuesOf = ({ from, to, folder, use, minBytes, maxBytes, urgent }: Partial<Rule>): RuleValues => ({
  from: listOf(from),
  to: listOf(to),
  folder: listOf(folder),
  minBytes: minBytes ?? '',
  maxBytes: maxBytes ?? '',
  urgent: String(urgent ?? ''),
  use: listOf(use),
});

const ruleOf = ({ from, to, folder, use, urgent, ...sizes }: RuleValues) => ({
  from: oneOrMany(from),
  to: oneOrMany(to),
  folder: oneOrMany(folder),
  ...sizes,
  urgent: urgent && urgent === 'true',
  use: oneOrMany(use),
});

/** Fills the fields of other types with their last values, so that switching back to such a type restores them. */
function withFormer(doc: Transport): Transport {
  const { type, former = [] } = doc;
  const { host, port, tls, ca, login } = [doc, ...former].find((one) => one.type === 'smtp') ?? doc;
  const dkim = type === 'classifier' ? former.find((one) => one.dkim)?.dkim : doc.dkim;
  return { ...doc, host, port, tls, ca, login, dkim };
}

export function valuesOf(stored?: Transport): Values {
  const doc = stored && withFormer(stored);
  const { rules = [], dkim = {}, rate = { messages: '' as const, per: 'minute' }, ...rest } = doc ?? {};
  return {
    type: 'smtp',
    ...rest,
    way: doc ? loginMethodOf(doc.login) : 'password',
    login: withFormerLogins(doc?.login, doc?.former),
    rate,
    // With no key, the server keeps the one stored for the selector, and makes a new one for a new selector.
    keys: Object.entries(dkim).map(([domain, { selector }]) => ({ domain, selector, privateKey: '' })),
    rules: rules.slice(0, -1).map(ruleValuesOf),
    otherwise: listOf(rules.at(-1)?.use),
  };
}

function settingsOf({ type, host, port, tls, ca, way, login, connections, rate, keys, rules, otherwise }: Values) {
  if (type === 'classifier') return { rules: [...rules.map(ruleOf), { use: oneOrMany(otherwise) }] };
  const dkim = Object.fromEntries(keys.map(({ domain, ...key }) => [domain, key]));
  const server = type === 'smtp' && { host, port, tls, ca, login: loginFor(way, login) };
  return { ...server, connections, rate: rate.messages === '' ? undefined : rate, dkim };
}

export const bodyOf = (values: Values) =>
  withoutEmpty({ type: values.type, description: values.description, ...settingsOf(values) }) as object;

/** Leaves out hidden signing keys. Sending the placeholder would keep the old key after a change of selector. */
export function withKeysKept({ dkim, ...rest }: Transport): Transport {
  const keys = Object.entries(dkim ?? {}).map(
    ([domain, key]) => [domain, key.privateKey === HIDDEN ? { selector: key.selector } : key] as const,
  );
  return { ...rest, dkim: dkim && Object.fromEntries(keys) };
}

export function fieldAt(pointer: string, { keys, rules }: Values): string {
  const [key = '', name, ...rest] = pointer.split('/').slice(1);
  if (key === 'dkim') return `keys.${keys.findIndex(({ domain }) => domain === name)}.${rest[0] ?? 'domain'}`;
  if (key === 'rules')
    return name && Number(name) < rules.length ? `rules.${name}.${rest[0] ?? 'to'}` : name ? 'otherwise' : key;
  return [key, name, ...rest].filter(Boolean).join('.');
}
