import type { Office } from '../documents/office.ts';
import type { Limits } from '../model/limits.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import type { Vault } from '../runtime/crypto.ts';
import type { Registry } from '../sinks/registry.ts';
import type { Sinks } from '../sinks/sinks.ts';
import type { Db } from '../store/sql.ts';
import type { ReplyTokens } from './tokens.ts';

/** What mail, in and out, works with. */
export interface MailParts {
  db: Db;
  clock: Clock;
  log: Log;
  sinks: Sinks;
  registry: Registry;
  tokens: ReplyTokens;
  vault: Vault;
  office: Office;
  limits: Limits;
  domain: string;
}
