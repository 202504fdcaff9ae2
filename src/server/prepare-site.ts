import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { storeFolder } from '../administration/folders.ts';
import type { SenderPolicy } from '../mail/in/senders/policy.ts';
import { newFolder } from '../model/folder.ts';
import { sameJson, type JsonObject } from '../model/json.ts';
import { StartError } from '../model/problem.ts';
import { newUser } from '../model/user.ts';
import { refuseRealMail } from '../operations/trial-guard.ts';
import { endCredentialsFromOthers } from '../people/credentials.ts';
import { storeUser } from '../people/users.ts';
import { fingerprintOf, sha256 } from '../runtime/crypto.ts';
import { VERSION } from '../runtime/package.ts';
import type { Registry } from '../sinks/registry.ts';
import { firstSeqWithMac } from '../store/audit/entries.ts';
import { markAsOnServer } from '../store/database/open.ts';
import { loadFolders, loadSiteSettings, saveSiteSettings, type StoredSettings } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import { findUsers } from '../store/users.ts';
import type { ServerSettings } from './settings.ts';

/**
 * The settings that the database remembers, and that every node must share. A node that had lost one of them would
 * believe forged mail, refuse good mail, or mark mail as sent that never left.
 */
export type SiteMode = {
  isTrial: boolean;
  domain: string;
  /** Without one, mail goes to a Maildir unless a transport takes it. */
  hasSmtpUrl: boolean;
  senderPolicy: SenderPolicy;
};

/** The mode as it is found among the stored settings. Release 0.1.0 recorded only a part of it. */
export type RecordedMode = Partial<SiteMode> & { modeChanges?: number };

export function modeOf({ isTrial, domain, smtpUrl, senderPolicy }: ServerSettings): SiteMode {
  return { isTrial, domain, hasSmtpUrl: smtpUrl !== undefined, senderPolicy };
}

/** Puts each setting into words that letter case and order do not affect. One that was not recorded is undefined. */
function describe({ isTrial, domain, hasSmtpUrl, senderPolicy }: Partial<SiteMode>) {
  const relay = senderPolicy?.mode === 'relay' ? senderPolicy : undefined;
  return {
    'the site': isTrial === undefined ? undefined : isTrial ? 'a trial' : 'real',
    BUCKSLIP_DOMAIN: domain,
    BUCKSLIP_SMTP_URL: hasSmtpUrl === undefined ? undefined : hasSmtpUrl ? 'set' : 'unset',
    BUCKSLIP_SENDER_AUTH: senderPolicy?.mode,
    BUCKSLIP_AUTHSERV_ID: relay && (relay.authservId?.toLowerCase() ?? 'unset'),
    BUCKSLIP_MICROSOFT_TENANT: relay && (relay.microsoftTenant?.toLowerCase() ?? 'unset'),
    BUCKSLIP_TRUSTED_RELAYS: relay && [...new Set(relay.trustedRelays)].sort().join().toLowerCase(),
  };
}

export interface ModeChange {
  /** One phrase for each thing that differs. */
  differences: string[];
  /** Whether the node has been given the code for exactly this change. */
  isConfirmed: boolean;
  /** Tells the operator what differs, and how to go on. */
  explanation: string;
}

/** How a node with these settings would change the site. Undefined if it would not, as at the first start. */
export function modeChangeOf(stored: StoredSettings, settings: ServerSettings): ModeChange | undefined {
  const recorded: RecordedMode = stored.settings ?? {};
  const { modeChanges = 0 } = recorded;
  // A trial has no real mail to lose.
  if (recorded.isTrial && settings.isTrial) return undefined;
  const before = describe(recorded);
  const after = describe(modeOf(settings));
  const differences = (Object.keys(after) as (keyof typeof after)[])
    .filter((name) => before[name] && after[name] && before[name] !== after[name])
    .map((name) => `${name} was ${before[name]} and would be ${after[name]}`);
  if (differences.length === 0) return undefined;

  // The code may stay in the environment, so it must not confirm a later change, or a change to a copy of the site.
  const database = settings.databaseUrl ?? settings.data;
  const code = sha256(JSON.stringify([stored.secretFingerprint, modeChanges, database, after])).slice(0, 8);
  const advice = recorded.isTrial
    ? 'Anyone could approve in the trial, and its sample people hold roles, so give a real site a new data folder or database.'
    : `${settings.isTrial ? 'A trial believes every sender and sends no mail. ' : ''}If that is a mistake, put the settings back.`;
  const explanation =
    `These are not the mail settings that the database was last used with: ${differences.join('; ')}. ${advice} ` +
    `To make the change, stop any other nodes, and start once with BUCKSLIP_CONFIRM_CHANGE set to "${code}".`;
  return { differences, isConfirmed: settings.confirmChange === code, explanation };
}

/** Gives a check to be run again and again. It calls `onOutdated` if another node has changed the site's mode. */
export function watchMode(
  { db, registry }: { db: Db; registry: Registry },
  settings: ServerSettings,
  onOutdated: (error: Error) => void,
): () => Promise<void> {
  let checkedVersion: number | undefined;
  return async () => {
    // A change is audited, so it moves the registry's version.
    const { version } = registry;
    if (version === checkedVersion) return;
    const stored = await loadSiteSettings(db);
    checkedVersion = version;
    if (modeChangeOf(stored, settings)) {
      onOutdated(new Error("another node has changed the site's mail settings. Give this node the same ones."));
    }
  };
}

/** The settings that bear on whom Buckslip trusts, without their secrets. A change to them goes into the audit trail. */
function auditedSettings(settings: ServerSettings, modeChanges: number): JsonObject {
  const { adminEmail, limits, privilegedAuthors } = settings;
  const { provider } = settings.signIn;
  const signIn = { ...settings.signIn, provider: provider && { ...provider, clientSecret: undefined } };
  const audited = { ...modeOf(settings), modeChanges, adminEmail, limits, privilegedAuthors, signIn };
  return JSON.parse(JSON.stringify(audited)) as JsonObject;
}

const privilegedIn = (settings: JsonObject | null) => new Set(settings?.privilegedAuthors as string[] | undefined);

/** Refuses a node that would change the site's mode unasked. Otherwise its settings become the site's. */
async function recordSettings(work: AdminWork, settings: ServerSettings, fingerprint: string): Promise<void> {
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
export async function prepareSite(parts: AdminParts, settings: ServerSettings, secret: string): Promise<boolean> {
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
