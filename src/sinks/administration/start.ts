import { newFolder } from '../../model/folder.ts';
import { sameJson, type JsonObject } from '../../model/json.ts';
import { StartError } from '../../model/problem.ts';
import { newUser } from '../../model/user.ts';
import { VERSION } from '../../runtime/package.ts';
import { fingerprintOf } from '../../runtime/vault.ts';
import { firstSeqWithMac } from '../../store/audit.ts';
import { loadFolders } from '../../store/folders.ts';
import { saveSiteSettings } from '../../store/site.ts';
import { findUsers } from '../../store/users.ts';
import { administer, type AdminParts } from './administer.ts';
import { endCredentialsFromOthers } from './credentials.ts';
import { storeFolder } from './folders.ts';
import { storeUser } from './users.ts';

export interface SiteSettings {
  secret: string;
  adminEmail: string;
  domain: string;
  /** Those that bear on whom Buckslip trusts. A change to them is audited. */
  audited: JsonObject;
}

const privilegedIn = (settings: JsonObject | null) => new Set(settings?.privilegedAuthors as string[] | undefined);

/** Makes the database ready for this node's settings, and says whether this is its first start. */
export function prepareSite(
  parts: AdminParts,
  { secret, adminEmail, domain, audited }: SiteSettings,
): Promise<boolean> {
  const fingerprint = fingerprintOf(secret);
  return administer(parts, null, async (work) => {
    const { trx, site, audit } = work;
    if (site.secretFingerprint && site.secretFingerprint !== fingerprint) {
      throw new StartError(
        'The secret is not the one that this database was set up with. Set BUCKSLIP_SECRET to that one, ' +
          'or put back the file "secret" in the data folder.',
      );
    }
    // From this entry on, one that has no MAC is a forgery.
    if (site.chain.length > 0 && !(await firstSeqWithMac(trx))) audit('upgrade', 'server', { version: VERSION });
    if (!sameJson(site.settings, audited)) {
      await saveSiteSettings(trx, fingerprint, audited);
      audit('settings', 'server', audited);
      const newlyPrivileged = privilegedIn(audited).difference(privilegedIn(site.settings));
      for (const email of newlyPrivileged) await endCredentialsFromOthers(work, email);
    }
    if (!(await findUsers(trx, [adminEmail])).size) await storeUser(work, newUser(adminEmail, { roles: ['admin'] }));
    // RFC 5321 §4.5.1: every domain takes mail for its postmaster.
    if (!(await loadFolders(trx)).some((folder) => folder.name === 'postmaster')) {
      await storeFolder(work, newFolder('postmaster', {}), domain);
    }
    return site.secretFingerprint === null;
  });
}
