import type { Static, TObject } from 'typebox';

/** A kind of thing that administrators set up by name. */
export interface ConfigurationKind<Schema extends TObject = TObject> {
  /** The singular noun by which the audit trail and the database name it, such as `source`. */
  noun: string;
  schema: Schema;
  /** Whether this one connects the site to real people's mail. */
  carriesRealMail?(doc: Static<Schema>): boolean;
  /** Whether this edit makes it another type of thing, which may have no place for the secrets that it had. */
  changesType?(before: Static<Schema>, after: Static<Schema>): boolean;
}

export type Configured<Kind extends ConfigurationKind> = Static<Kind['schema']>;

/** At any depth, the values of these keys are stored enciphered, and never shown again. */
const SECRET_KEYS = ['password', 'clientSecret', 'refreshToken', 'privateKey', 'secret', 'headers/*'];

/** These secrets only sign, and are never sent to a server. */
export const SIGNING_KEYS = ['privateKey', 'secret'];

/** These keys say where the secrets are sent. */
export const DESTINATION_KEYS = ['host', 'port', 'tls', 'ca', 'url', 'tokenUrl'];

/** Is shown in place of a secret. A client that sends it back keeps the stored secret. */
export const HIDDEN = '(hidden)';

/** A copy in which each text or number under one of these keys is replaced. `KEY/*` stands for all keys below one. */
export function mapKeys<T>(doc: T, keys: string[], replace: (value: string, path: string) => string, at = ''): T {
  if (typeof doc !== 'object' || doc === null) return doc;
  if (Array.isArray(doc)) return doc.map((one: unknown, index) => mapKeys(one, keys, replace, `${at}/${index}`)) as T;
  const entries = Object.entries(doc).map(([key, value]: [string, unknown]) => {
    const isNamed = keys.includes(key) || keys.includes(`${at.split('/').at(-1)}/*`);
    const isLeaf = isNamed && (typeof value === 'string' || typeof value === 'number');
    return [key, isLeaf ? replace(String(value), `${at}/${key}`) : mapKeys(value, keys, replace, `${at}/${key}`)];
  });
  return Object.fromEntries(entries) as T;
}

export const mapSecrets = <T>(doc: T, replace: (value: string, path: string) => string): T =>
  mapKeys(doc, SECRET_KEYS, replace);

export const withSecretsHidden = <T>(doc: T): T => mapSecrets(doc, () => HIDDEN);
