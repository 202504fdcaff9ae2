/** Those whose credential is no good. All but the first two belong to administrators. */
export const SHUT_OUT = ['nobody', 'badToken', 'expiredToken', 'revokedToken', 'deactivated'];

/** `operator` holds the server's own token. The sessions are the creator's. */
const ADMINS = ['admin', 'operator'];
const SESSIONS = ['session', 'sessionWithoutCsrf'];
const CREATOR = ['creator', ...SESSIONS];
const OWNERS = [...ADMINS, ...CREATOR];
const EDITORS = [...OWNERS, 'manager'];
const OVERSEERS = [...ADMINS, 'auditor'];
const IN_FOLDER = [...EDITORS, 'reader', 'auditor'];
const READERS = [...IN_FOLDER, 'asked'];
const AUTHORS = [...ADMINS, 'author'];
const TABLE_READERS = [...AUTHORS, 'auditor'];
const MAILERS = [...ADMINS, 'mailer'];
const USERS = [...READERS, 'stranger', 'author', 'agent', 'mailer', 'relay'];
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
}

const TABLE = { rows: [{ event: 'onCreate', newState: 'Open' }] };
const MAIL = Buffer.from('From: ann@example.com\r\nSubject: Hello\r\n\r\nHello\r\n');
const SEAT = { from: 'asked@example.com', to: 'other@example.com' };
const reading = { may: READERS, sees: READERS };
const editing = { may: EDITORS, sees: READERS };

/** In a path, the user is the creator, the folder and the item are theirs, and the outgoing message is the mailer's. */
export const RULES: Record<string, Rule> = {
  'POST /api/folders/:name/items': { may: CREATOR },
  'PATCH /api/items/:id': editing,
  'POST /api/items/:id/transitions': { ...editing, body: { name: 'Touch' } },
  'POST /api/items/:id/answers': { may: ['asked'], sees: READERS, body: { choice: 'approve' } },
  'POST /api/items/:id/reassign': { may: [...ADMINS, 'manager'], sees: READERS, body: SEAT },
  'DELETE /api/items/:id': editing,
  'POST /api/batch': { may: USERS, body: { operations: [] } },
  'GET /api/items': { may: USERS },
  'GET /api/items/:id': reading,
  'GET /api/items/:id/attachments/:hash/:filename': reading,
  'GET /api/items/:id/raw': reading,
  'GET /api/items/:id/messages': reading,

  'GET /api/items/:id/audit': reading,
  'GET /api/audit': { may: USERS },
  'GET /api/audit/verify': { may: OVERSEERS },
  'GET /api/audit/checkpoint': { may: OVERSEERS },
  'GET /api/audit/key': { may: USERS },
  'GET /api/items/:id/receipt': { may: [...OVERSEERS, 'manager'], sees: READERS },
  'POST /api/items/:id/erase': { may: ADMINS, body: { reason: 'Asked for' } },
  'PUT /api/items/:id/hold': { may: ADMINS, body: { reason: 'Dispute' } },
  'DELETE /api/items/:id/hold': { may: ADMINS, gives: 404 },
  'GET /api/holds': { may: OVERSEERS },
  'PUT /api/folders/:name/retention': { may: ADMINS, body: { days: 30 } },
  'GET /api/folders/:name/retention': { may: OVERSEERS },

  'POST /api/mail': { may: [...ADMINS, 'relay'], query: 'to=postmaster', body: MAIL },
  'POST /api/outbox': { may: MAILERS, body: { messages: [{ to: 'ann@example.com' }] } },
  'GET /api/outbox': { may: MAILERS },
  'GET /api/outbox/:id': { may: MAILERS },
  'GET /api/incidents': { may: ADMINS },
  'GET /api/incidents/:id/raw': { may: ADMINS, gives: 404 },
  'POST /api/incidents/:id/retry': { may: ADMINS, gives: 404 },
  'POST /api/incidents/:id/dismiss': { may: ADMINS, gives: 404 },

  'PUT /api/workflows/:name': { may: AUTHORS, body: TABLE },
  'GET /api/workflows': { may: TABLE_READERS },
  'GET /api/workflows/:name': { may: TABLE_READERS },
  'PUT /api/scripts/:name': { may: AUTHORS, body: { source: 'const one = 1;' } },
  'GET /api/scripts': { may: TABLE_READERS },
  'GET /api/scripts/:name': { may: TABLE_READERS },
  'PUT /api/folders/:name': { may: ADMINS },
  'GET /api/folders': { may: USERS },
  'GET /api/folders/:name': { may: IN_FOLDER, sees: IN_FOLDER },

  'POST /api/authoring/check': { may: AUTHORS, body: TABLE },
  'GET /api/authoring/schema': { may: EVERYONE },
  'POST /api/authoring/test': { may: AUTHORS, gives: 400 },
  'GET /api/authoring/test/schema': { may: AUTHORS },
  'POST /api/authoring/diagram': { may: AUTHORS, body: { table: 'spare' } },
  'POST /api/authoring/diff': { may: AUTHORS, body: { from: 'spare', to: 'claims' } },
  'POST /api/authoring/rows/export': { may: AUTHORS, body: { table: 'spare' } },
  'POST /api/authoring/rows/import': { may: AUTHORS, gives: 400 },
  'POST /api/folders/:name/backtest': { may: AUTHORS, gives: 400 },
  'POST /api/workflows/:name/migrations': { may: ADMINS },
  'GET /api/items/:id/explanation': reading,

  'GET /api/me': { may: USERS },
  'GET /api/users': { may: ADMINS },
  'GET /api/users/:email': { may: OWNERS },
  'PUT /api/users/:email': { may: ADMINS },
  'POST /api/users/import': { may: ADMINS, body: { csv: 'email\nnew@example.com' } },
  'GET /api/session': { may: SESSIONS, sees: SESSIONS },
  'DELETE /api/session': { may: SESSIONS, sees: SESSIONS },
  'GET /api/users/:email/sessions': { may: OWNERS },
  'DELETE /api/users/:email/sessions/:id': { may: OWNERS, gives: 404 },
  'PUT /api/users/:email/password': { may: ADMINS, body: { password: 'plum kettle orbit' } },
  'DELETE /api/users/:email/identity': { may: ADMINS, gives: 404 },
  'POST /api/users/:email/tokens': { may: [...ADMINS, ...SESSIONS] },
  'GET /api/users/:email/tokens': { may: OWNERS },
  'DELETE /api/users/:email/tokens/:id': { may: OWNERS },
  'POST /api/recovery': { may: ['operator'], body: { email: 'recovered@example.com' } },

  'GET /api/sign-in': { may: EVERYONE },
  'POST /api/sign-in/password': { may: EVERYONE, gives: 400 },
  'POST /api/sign-in/mail': { may: EVERYONE, gives: 400 },
  'GET /api/sign-in/link': { may: EVERYONE, gives: 400 },
  'POST /api/sign-in/link': { may: EVERYONE, gives: 400 },
  'POST /api/sign-in/oidc': { may: EVERYONE, gives: 404 },
  'GET /api/sign-in/oidc/callback': { may: EVERYONE, gives: 400 },
};
