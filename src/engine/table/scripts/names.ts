import globals from 'globals';
import { EFFECT_NAMES } from '../../scripts.ts';

const words = (text: string) => text.split(' ');

const ITEM_KEYS = [
  ...words('id folder state version createdBy agent automatic from fromName to cc bcc date messageId text'),
  ...words('subject fields readers authors attachments'),
];

/** The objects that every script is given, with their keys. */
export const GIVEN_OBJECTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['item', ITEM_KEYS],
  ['previous', ITEM_KEYS],
  ['event', words('type actor verified automatic from to changed comment at routedFrom')],
  ['reply', words('from text attachments via choice comment outcome')],
  ['request', words('id status choices pending answers outcome')],
]);

export const GIVEN_NAMES = [...GIVEN_OBJECTS.keys(), 'user', 'hasRole', 'html', 'fail', ...EFFECT_NAMES];

const NOT_IN_SANDBOX = ['Intl', 'Atomics'];

export const RESTRICTED_NAMES = [
  ...GIVEN_NAMES,
  ...Object.keys(globals.es2025).filter((name) => !NOT_IN_SANDBOX.includes(name)),
];

export const PRIVILEGED_NAMES = [
  ...GIVEN_NAMES,
  'store',
  'require',
  ...Object.keys({ ...globals.es2025, ...globals.nodeBuiltin }),
];
