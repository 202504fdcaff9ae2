import type { Log } from '../runtime/log.ts';
import { connectDatabase } from '../store/database/open.ts';
import type { Db } from '../store/sql.ts';
import { BackupError } from './format.ts';

/** Where a site's database is: on the server at `url`, or else in `dataDir`. */
export interface DatabaseLocation {
  url?: string;
  dataDir: string;
}

/**
 * Opens the database without migrating it. If an embedded one stops, the error gives the reason, not just a lost
 * connection.
 */
export async function withDatabase<T>(location: DatabaseLocation, log: Log, use: (db: Db) => Promise<T>): Promise<T> {
  let fatal: BackupError | undefined;
  const onFatal = ({ message }: Error) => void (fatal = new BackupError(message));
  const database = await connectDatabase({ ...location, log, onFatal });
  try {
    return await use(database.knex).finally(database.close);
  } catch (error) {
    throw fatal ?? error;
  }
}
