import { migrations } from '../../migrations/index.ts';
import { fingerprintOf } from '../runtime/crypto.ts';
import { BackupError, type Header } from './format.ts';

/** The migrations that give the schema which the backup was made of. */
export function schemaOf(header: Header): Partial<typeof migrations> {
  const unknown = header.migrations.find((name) => !Object.hasOwn(migrations, name));
  if (unknown !== undefined) {
    throw new BackupError(
      `The backup is newer than this Buckslip: release ${header.release} made it, and it has "${unknown}". Upgrade Buckslip.`,
    );
  }
  return Object.fromEntries(Object.entries(migrations).filter(([name]) => header.migrations.includes(name)));
}

/** Why a site restored from this backup could not start with this secret, if it could not. */
export function secretFault({ secretFingerprint }: Header, secret: string | undefined): string | undefined {
  if (secretFingerprint === null || (secret && fingerprintOf(secret) === secretFingerprint)) return undefined;
  const fault = secret ? 'The secret here is not that of the site in the backup.' : 'There is no secret here.';
  return `${fault} Set BUCKSLIP_SECRET as that site had it, or copy its file "secret" into the data folder.`;
}
