// The administration of webhook endpoints: their URLs, secrets and subscriptions.
import type { AdminWork } from '../administration/administer.ts';
import { withSecretsOpened, storeConfiguration } from '../administration/configurations.ts';
import { normalAddress } from '../model/address.ts';
import { HIDDEN } from '../model/configuration.ts';
import { WEBHOOK, type Endpoint, type Subscription } from '../model/observer.ts';
import { Refusal } from '../model/problem.ts';
import { suggest } from '../model/schema.ts';
import type { Vault } from '../runtime/crypto.ts';
import { closeIncidents } from '../store/incidents.ts';
import { findConfiguration, loadFolders } from '../store/site.ts';
import { newestPosition, subscribe, unsubscribe } from '../store/subscriptions.ts';
import { findUsers } from '../store/users.ts';
import { goneCause, isSecret, newSecret } from './webhooks.ts';

export const wrongAt = (path: string, message: string): Refusal =>
  new Refusal('bad_request', `${path}: ${message}`, { problems: [{ path, message }] });

async function storedEndpoint({ trx }: AdminWork, vault: Vault, name: string): Promise<Endpoint | undefined> {
  return withSecretsOpened(vault, (await findConfiguration(trx, WEBHOOK.noun, name))?.doc as Endpoint | undefined);
}

function checkedSecret(given: string): string {
  if (isSecret(given)) return given;
  throw wrongAt('/secret', 'It must be "whsec_" and 24 to 64 bytes in base64. Leave it out to have one made.');
}

/** A mistyped user or folder would leave the endpoint receiving no events, with no sign of why. */
async function checkedSubscription({ trx }: AdminWork, given: Subscription): Promise<Subscription> {
  const address = normalAddress(given.as);
  const user = (await findUsers(trx, [address])).get(address);
  if (!user?.active) throw wrongAt('/observes/as', `There is no active user ${address}.`);
  const known = (await loadFolders(trx)).map(({ name }) => name);
  const unknown = given.folders?.find((name) => !known.includes(name));
  if (unknown) throw wrongAt('/observes/folders', `There is no folder "${unknown}"; ${suggest(unknown, known)}`);
  return { ...given, as: user.email };
}

/**
 * Returns the secret if a new one was generated. Calls never contain the secret, so it is safe to keep for a new URL.
 */
export async function putEndpoint(
  work: AdminWork,
  vault: Vault,
  name: string,
  given: Pick<Endpoint, 'url' | 'observes' | 'enabled'> & { secret?: string },
): Promise<string | undefined> {
  const stored = await storedEndpoint(work, vault, name);
  const own = given.secret === undefined || given.secret === HIDDEN ? undefined : checkedSecret(given.secret);
  const secret = own ?? stored?.secret ?? newSecret();
  const previous = secret === stored?.secret ? stored.previous : undefined;
  const observes = given.observes && (await checkedSubscription(work, given.observes));
  await storeConfiguration(work, vault, WEBHOOK, name, {
    url: given.url,
    secret,
    previous,
    observes,
    enabled: given.enabled,
  });
  if (given.enabled !== false) await closeIncidents(work.trx, [goneCause(name)], 'retried');
  await (observes ? subscribe(work.trx, name, await newestPosition(work.trx)) : unsubscribe(work.trx, name));
  return own || stored ? undefined : secret;
}

/** Until the overlap is over, calls are signed with both the old secret and the new one. */
export async function rotateSecret(work: AdminWork, vault: Vault, name: string, overlapMs: number, given?: string) {
  const stored = await storedEndpoint(work, vault, name);
  if (!stored) throw new Refusal('not_found', 'There is no such webhook.');
  const secret = given === undefined ? newSecret() : checkedSecret(given);
  const until = new Date(work.now.getTime() + overlapMs).toISOString();
  const previous = overlapMs > 0 ? { secret: stored.secret, until } : undefined;
  await storeConfiguration(work, vault, WEBHOOK, name, { ...stored, secret, previous });
  return { secret, previousUntil: until };
}
