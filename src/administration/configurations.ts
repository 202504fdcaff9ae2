import {
  DESTINATION_KEYS,
  HIDDEN,
  mapKeys,
  mapSecrets,
  SIGNING_KEYS,
  withSecretsHidden,
  type ConfigurationKind,
  type Configured,
} from '../model/configuration.ts';
import { sameJson } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import { sha256, type Vault } from '../runtime/crypto.ts';
import {
  deleteConfiguration,
  deleteRefreshTokensBut,
  findConfiguration,
  loadConfigurations,
  saveConfiguration,
  type StoredConfiguration,
} from '../store/site.ts';
import type { AdminWork } from './administer.ts';

function collect(walk: (visit: (value: string, path: string) => string) => unknown): Record<string, string> {
  const found: Record<string, string> = {};
  walk((value, path) => (found[path] = value));
  return found;
}

const destinationsOf = (doc: unknown) => collect((visit) => mapKeys(doc, DESTINATION_KEYS, visit));

const secretsOf = (doc: unknown) => collect((visit) => mapSecrets(doc, visit));

/**
 * The stored secrets that new settings may keep. If the destination changes, only signing keys are kept, or the new
 * server would learn the old one's password.
 */
function reusableSecrets(stored: unknown, doc: unknown): Record<string, string> {
  if (sameJson(destinationsOf(stored), destinationsOf(doc))) return secretsOf(stored);
  return collect((visit) => mapKeys(stored, SIGNING_KEYS, visit));
}

/** Fills in the secrets that were left hidden, from the present settings or else from the former ones. */
export async function withStoredSecrets<Doc>(
  { trx }: Pick<AdminWork, 'trx'>,
  vault: Vault,
  { noun }: ConfigurationKind,
  name: string,
  doc: Doc,
): Promise<Doc> {
  const before = await findConfiguration(trx, noun, name);
  const reusable = (before ? [before.doc, ...before.former] : []).map((stored) => reusableSecrets(stored, doc));
  return mapSecrets(doc, (value, path) => {
    if (value !== HIDDEN) return value;
    const sealed = reusable.find((secrets) => secrets[path])?.[path];
    if (sealed) return vault.open(sealed);
    const message = 'must be given again, since it is new or goes to another server';
    throw new Refusal('bad_request', `${path} ${message}.`, { problems: [{ path, message }] });
  });
}

/**
 * Secrets cannot be read back. So when a change of type replaces settings, the old ones are kept until each of their
 * secrets has been replaced.
 */
function formerOf(kind: ConfigurationKind, before: StoredConfiguration | undefined, doc: object): unknown[] {
  if (!before) return [];
  const displaced = kind.changesType?.(before.doc as Configured<typeof kind>, doc as Configured<typeof kind>)
    ? [before.doc]
    : [];
  let replaced = new Set(Object.keys(secretsOf(doc)));
  return [...displaced, ...before.former].filter((former) => {
    const paths = new Set(Object.keys(secretsOf(former)));
    const isNeeded = !paths.isSubsetOf(replaced);
    replaced = replaced.union(paths);
    return isNeeded;
  });
}

/**
 * A provider may replace a refresh token, and we store the replacement. It opens the same mailbox, so it is deleted
 * once no login uses the original.
 */
async function forgetRefreshTokens(trx: AdminWork['trx'], vault: Vault): Promise<void> {
  const all = await loadConfigurations(trx);
  const inUse = Object.values(collect((see) => mapKeys(all, ['refreshToken'], see)));
  await deleteRefreshTokensBut(
    trx,
    inUse.map((sealed) => sha256(vault.open(sealed))),
  );
}

export async function storeConfiguration(
  { trx, audit }: AdminWork,
  vault: Vault,
  kind: ConfigurationKind,
  name: string,
  doc: object,
  { forgetFormer = false } = {},
): Promise<void> {
  const { noun } = kind;
  const former = forgetFormer ? [] : formerOf(kind, await findConfiguration(trx, noun, name), doc);
  await saveConfiguration(trx, { kind: noun, name, doc: mapSecrets(doc, (value) => vault.seal(value)), former });
  await forgetRefreshTokens(trx, vault);
  audit(noun, name, withSecretsHidden(doc));
}

export async function removeConfiguration(
  { trx, audit }: AdminWork,
  vault: Vault,
  { noun }: ConfigurationKind,
  name: string,
) {
  if (!(await deleteConfiguration(trx, noun, name))) throw new Refusal('not_found', `There is no such ${noun}.`);
  await forgetRefreshTokens(trx, vault);
  audit(noun, name, { removed: true });
}

/** Decrypts the secrets in stored settings, so that they can be used. */
export const withSecretsOpened = <Doc>(vault: Vault, doc: Doc): Doc => mapSecrets(doc, (sealed) => vault.open(sealed));
