import type { Site } from '../../support/site.ts';

/** Those whose credential is no good. All but the first two belong to administrators. */
export const SHUT_OUT = ['nobody', 'badToken', 'expiredToken', 'revokedToken', 'deactivated'];

/** `operator` holds the server's own token. The sessions are the creator's. */
export const ADMINS = ['admin', 'operator'];
export const SESSIONS = ['session', 'sessionWithoutCsrf'];
export const CREATOR = ['creator', ...SESSIONS];
export const OWNERS = [...ADMINS, ...CREATOR];
export const EDITORS = [...OWNERS, 'manager'];
export const OVERSEERS = [...ADMINS, 'auditor'];
export const IN_FOLDER = [...EDITORS, 'reader', 'auditor'];
export const READERS = [...IN_FOLDER, 'asked'];
export const AUTHORS = [...ADMINS, 'author'];
export const TABLE_READERS = [...AUTHORS, 'auditor'];
export const MAILERS = [...ADMINS, 'mailer'];
export const USERS = [...READERS, 'stranger', 'author', 'agent', 'mailer', 'relay'];
export const EVERYONE = [...USERS, ...SHUT_OUT];

export interface Rule {
  /** Any other user gets 403. */
  may: string[];
  /** Any other user gets 404 instead. */
  sees?: string[];
  /** What those who may get, where it is not the route's status for success. */
  gives?: number;
  query?: string;
  body?: unknown;
  /** Gives the path to call, for each caller afresh, where the usual values of its parameters will not do. */
  path?(world: { site: Site; callers: Record<string, any>; mailed: any }): Promise<string> | string;
}

export const reading = { may: READERS, sees: READERS };
export const editing = { may: EDITORS, sees: READERS };
