import type { SenderPolicy } from '../mail/in/senders/policy.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { Registry } from '../sinks/registry.ts';
import { loadSiteSettings, type StoredSettings } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import type { Settings } from './settings.ts';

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

/** Among the stored settings. Release 0.1.0 recorded only a part of the mode. */
export type RecordedMode = Partial<SiteMode> & { modeChanges?: number };

export function modeOf({ isTrial, domain, smtpUrl, senderPolicy }: Settings): SiteMode {
  return { isTrial, domain, hasSmtpUrl: smtpUrl !== undefined, senderPolicy };
}

/** In words, and in a form that case and order do not affect. What is not known is undefined. */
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
export function modeChangeOf(stored: StoredSettings, settings: Settings): ModeChange | undefined {
  const recorded: RecordedMode = stored.settings ?? {};
  const { modeChanges = 0 } = recorded;
  // A trial has no real mail to lose.
  if (recorded.isTrial && settings.isTrial) return undefined;
  const [before, after] = [describe(recorded), describe(modeOf(settings))];
  const differences = (Object.keys(after) as (keyof typeof after)[])
    .filter((name) => before[name] && after[name] && before[name] !== after[name])
    .map((name) => `${name} was ${before[name]} and would be ${after[name]}`);
  if (differences.length === 0) return undefined;

  // A code that is left among the settings must confirm nothing else: no later change, and none of a copy of the site.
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
  settings: Settings,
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
