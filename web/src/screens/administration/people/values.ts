import { call, type ResponseOf } from '../../../api/call.ts';
import type { Editable } from '../../../settings/editor.tsx';

export type User = ResponseOf<'GET /users/:email'>;

/** The built-in roles. */
export const ROLES = {
  admin: 'Runs the site, and may read and change everything',
  author: 'Publishes tables and scripts, for every folder',
  auditor: 'Reads every item and the audit trail',
  mailer: 'Queues mail in the outbox',
  agent: 'Submits on behalf of others',
  relay: 'Hands over incoming mail',
  monitor: 'Sees nodes and metrics',
};

export interface Property {
  name: string;
  kind: 'text' | 'number' | 'json';
  text: string;
}

export interface Values extends Pick<User, 'email' | 'name' | 'aliases'> {
  manager: string;
  siteRoles: string[];
  roles: string[];
  delegate: Record<'to' | 'from' | 'until', string>;
  properties: Property[];
}

const isSiteRole = (role: string) => Object.hasOwn(ROLES, role);

/** Formats a time for a `datetime-local` input. */
function toLocalInput(at: string | undefined): string {
  if (!at) return '';
  return new Date(Date.parse(at) - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const toIso = (text: string) => (text ? new Date(text).toISOString() : undefined);

function propertyOf([name, value]: [string, unknown]): Property {
  // A one-line field would drop line breaks.
  if (typeof value === 'string' && !/[\r\n]/.test(value)) return { name, kind: 'text', text: value };
  return { name, kind: typeof value === 'number' ? 'number' : 'json', text: JSON.stringify(value) };
}

export const PERSON: Editable<User, Values> = {
  nameField: 'email',
  valuesOf: ({
    email = '',
    name = '',
    aliases = [],
    manager,
    roles = [],
    delegate,
    properties = {},
  }: Partial<User> = {}) => ({
    email,
    name,
    aliases,
    manager: manager ?? '',
    siteRoles: roles.filter(isSiteRole),
    roles: roles.filter((role) => !isSiteRole(role)),
    delegate: { to: delegate?.to ?? '', from: toLocalInput(delegate?.from), until: toLocalInput(delegate?.until) },
    properties: Object.entries(properties).map(propertyOf),
  }),
  bodyOf: ({ name, aliases, manager, siteRoles, roles, delegate: { to, from, until }, properties }) => ({
    name,
    aliases,
    manager: manager || null,
    roles: [...siteRoles, ...roles],
    delegate: to ? { to, from: toIso(from), until: toIso(until) } : null,
    properties: Object.fromEntries(
      properties.map((one) => [one.name, one.kind === 'text' ? one.text : (JSON.parse(one.text) as unknown)]),
    ),
  }),
  read: (email) => call('GET /users/:email', { params: { email } }),
  put: (email, body) => call('PUT /users/:email', { params: { email }, body }),
};
