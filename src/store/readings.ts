// What was read of files for scripts. A reading goes when its file goes.
import type { ReadingRef } from '../model/attachment.ts';
import type { Json } from '../model/json.ts';
import { queryOne, type Db } from './sql.ts';

export const findReading = (db: Db, { hash, kind }: ReadingRef): Promise<{ value: Json } | undefined> =>
  queryOne(db, 'SELECT value FROM readings WHERE hash = ? AND kind = ?', [hash, kind], 'find-reading');
