import type { Sealer } from '../audit/sealer.ts';
import type { ReadingRef } from '../model/attachment.ts';
import type { Json } from '../model/json.ts';
import type { Limits } from '../model/limits.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import type { ScriptProcessPool } from '../sandbox/privileged/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Db } from '../store/sql.ts';
import type { Registry } from './registry.ts';

/** What the commit path works with. */
export interface CommitParts {
  db: Db;
  clock: Clock;
  registry: Registry;
  sealer: Sealer;
  sandbox: Sandbox;
  processes: ScriptProcessPool;
  reader: { read(ref: ReadingRef, bytesOf: (hash: string) => Promise<Buffer>): Promise<Json | undefined> };
  log: Log;
  domain: string;
  limits: Limits;
  privilegedAuthors: string[];
}
