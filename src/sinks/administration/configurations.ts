import {
  DESTINATION_KEYS,
  HIDDEN,
  mapKeys,
  mapSecrets,
  withSecretsHidden,
  type ConfigurationKind,
} from '../../model/configuration.ts';
import { sameJson } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import { sha256 } from '../../runtime/hash.ts';
import type { Vault } from '../../runtime/vault.ts';
import {
  deleteConfiguration,
  findConfiguration,
  loadConfigurations,
  saveConfiguration,
} from '../../store/configurations.ts';
import { deleteRefreshTokensBut } from '../../store/refresh-tokens.ts';
import type { AdminWork } from './administer.ts';

function collect(walk: (visit: (value: string, path: string) => string) => unknown): Record<string, string> {
  const found: Record<string, string> = {};
  walk((value, path) => (found[path] = value));
  return found;
}

const destinationsOf = (doc: unknown) => collect((visit) => mapKeys(doc, DESTINATION_KEYS, visit));

/** Fills in the secrets that were left hidden. They are not kept for a new destination, which would then learn them. */
export async function withStoredSecrets<Doc>(
  { trx }: Pick<AdminWork, 'trx'>,
  vault: Vault,
  { noun }: ConfigurationKind,
  name: string,
  doc: Doc,
): Promise<Doc> {
  const before = await findConfiguration(trx, noun, name);
  const stored = sameJson(destinationsOf(before), destinationsOf(doc)) ? collect((see) => mapSecrets(before, see)) : {};
  return mapSecrets(doc, (value, path) => {
    if (value !== HIDDEN) return value;
    const sealed = stored[path];
    if (sealed) return vault.open(sealed);
    const message = 'must be given again, since it is new or goes to another server';
    throw new Refusal('bad_request', `${path} ${message}.`, { problems: [{ path, message }] });
  });
}

/** The successor of a refresh token opens the same mailbox, so it goes with the last login that names the token. */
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
  { noun }: ConfigurationKind,
  name: string,
  doc: object,
): Promise<void> {
  await saveConfiguration(trx, { kind: noun, name, doc: mapSecrets(doc, (value) => vault.seal(value)) });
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

/** For use: with its secrets in the clear. */
export const opened = <Doc>(vault: Vault, doc: Doc): Doc => mapSecrets(doc, (sealed) => vault.open(sealed));
