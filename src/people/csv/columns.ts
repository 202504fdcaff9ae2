import { didYouMean } from '../../model/schema.ts';

/** What people, and the programs that they export from, call each column. The first name is ours. */
const HEADINGS = {
  email: ['email', 'email address', 'mail', 'mail address', 'work email', 'primary email', 'user email'],
  name: ['name', 'full name', 'display name', 'employee name'],
  firstName: ['first name', 'given name', 'forename'],
  lastName: ['last name', 'surname', 'family name'],
  roles: ['roles', 'role'],
  manager: ['manager', 'manager email', "manager's email", 'line manager', 'reports to', 'supervisor'],
  aliases: ['aliases', 'alias', 'other emails', 'other addresses'],
  active: ['active', 'is active', 'enabled', 'account enabled', 'status'],
  delegate: ['delegate', 'delegate to', 'delegate email', 'deputy'],
  delegateFrom: ['delegate from', 'delegate start', 'deputy from'],
  delegateUntil: ['delegate until', 'delegate end', 'deputy until'],
};

export type Known = keyof typeof HEADINGS;
export type Column = Known | `properties.${string}`;

const folded = (heading: string) => heading.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const KNOWN = new Map(
  Object.entries(HEADINGS).flatMap(([column, names]) => names.map((name) => [folded(name), column as Known])),
);

/** A property must be asked for by name: an export may hold salaries, and users go into the audit trail. */
export function columnOf(heading: string): Column | undefined {
  const property = /^propert(?:y|ies)[.:]\s*(\S.*)$/i.exec(heading)?.[1];
  return property ? `properties.${property}` : KNOWN.get(folded(heading));
}

export function ignoredColumn(heading: string): string {
  const advice = didYouMean(heading, Object.values(HEADINGS).flat()) ?? `to keep it, call it "properties.${heading}".`;
  return `The column "${heading}" was ignored; ${advice}`;
}
