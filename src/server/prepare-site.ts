import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { storeFolder } from '../administration/folders.ts';
import { newFolder } from '../model/folder.ts';
import { sameJson, type JsonObject } from '../model/json.ts';
import { StartError } from '../model/problem.ts';
import { newUser } from '../model/user.ts';
import { refuseRealMail } from '../operations/trial-guard.ts';
import { endCredentialsFromOthers } from '../people/credentials.ts';
import { storeUser } from '../people/users.ts';
import { fingerprintOf } from '../runtime/crypto.ts';
import { VERSION } from '../runtime/package.ts';
import { firstSeqWithMac } from '../store/audit/entries.ts';
import { markAsOnServer } from '../store/database/open.ts';
import { loadFolders, saveSiteSettings } from '../store/site.ts';
import { findUsers } from '../store/users.ts';
import type { Settings } from './settings.ts';
import { modeChangeOf, modeOf, type RecordedMode } from './site-mode.ts';

/** The settings that bear on whom Buckslip trusts, without their secrets. A change to them goes into the audit trail. */
function auditedSettings(settings: Settings, modeChanges: number): JsonObject {
  const { adminEmail, limits, privilegedAuthors } = settings;
  const { provider } = settings.signIn;
  const signIn = { ...settings.signIn, provider: provider && { ...provider, clientSecret: undefined } };
  const audited = { ...modeOf(settings), modeChanges, adminEmail, limits, privilegedAuthors, signIn };
  return JSON.parse(JSON.stringify(audited)) as JsonObject;
}

const privilegedIn = (settings: JsonObject | null) => new Set(settings?.privilegedAuthors as string[] | undefined);

/** Refuses a node that would change the site's mode unasked. Otherwise its settings become the site's. */
async function recordSettings(work: AdminWork, settings: Settings, fingerprint: string): Promise<void> {
  const { trx, site, audit } = work;
  const change = modeChangeOf(site, settings);
  if (change && !change.isConfirmed) throw new StartError(change.explanation);
  if (change) audit('site-mode', 'server', { differences: change.differences });
  const { modeChanges = 0 }: RecordedMode = site.settings ?? {};
  const audited = auditedSettings(settings, modeChanges + (change ? 1 : 0));
  if (sameJson(site.settings, audited)) return;
  await saveSiteSettings(trx, fingerprint, audited);
  audit('settings', 'server', audited);
  const newlyPrivileged = privilegedIn(audited).difference(privilegedIn(site.settings));
  for (const email of newlyPrivileged) await endCredentialsFromOthers(work, email);
}

/** Makes the database ready for this node's settings, or changes nothing. It says whether this is the first start. */
export async function prepareSite(parts: AdminParts, settings: Settings, secret: string): Promise<boolean> {
  const { adminEmail, domain } = settings;
  const fingerprint = fingerprintOf(secret);
  await parts.registry.refresh();
  const isFirstStart = await administer(parts, null, async (work) => {
    const { trx, site, audit } = work;
    if (site.secretFingerprint && site.secretFingerprint !== fingerprint) {
      throw new StartError(
        'The secret is not the one that this database was set up with. Set BUCKSLIP_SECRET to that one, ' +
          'or put back the file "secret" in the data folder.',
      );
    }
    // From this entry on, one that has no MAC is a forgery.
    if (site.chain.length > 0 && !(await firstSeqWithMac(trx))) audit('upgrade', 'server', { version: VERSION });
    await recordSettings(work, settings, fingerprint);
    if (settings.isTrial) refuseRealMail(parts.registry);
    if (!(await findUsers(trx, [adminEmail])).size) await storeUser(work, newUser(adminEmail, { roles: ['admin'] }));
    // RFC 5321 §4.5.1: every domain takes mail for its postmaster.
    if (!(await loadFolders(trx)).some((folder) => folder.name === 'postmaster')) {
      await storeFolder(work, newFolder('postmaster', {}), domain);
    }
    return site.secretFingerprint === null;
  });
  if (settings.databaseUrl && !settings.isTrial) await markAsOnServer(settings.data);
  return isFirstStart;
}
