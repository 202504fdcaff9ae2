import { randomUUID } from 'node:crypto';
import { decide } from '../../src/engine/decide.ts';
import { requestView } from '../../src/engine/requests/tally.ts';
import { compileTable, type Table } from '../../src/engine/table/compile.ts';
import type { Decision } from '../../src/engine/context.ts';
import { newFolder } from '../../src/model/folder.ts';
import type { Item } from '../../src/model/item.ts';
import { actorOf, newUser, type User } from '../../src/model/user.ts';
import { createQuickJsRunner } from '../../src/sandbox/quickjs/runner.ts';

// Long enough that a busy machine fails no test.
const scripts = await createQuickJsRunner({ runningMs: 20_000 });
const limits = { messageBytes: 2 ** 20, fieldsBytes: 2 ** 20, jsonDepth: 64 };
import { plainWords } from '../../src/replies/own-words.ts';

export const START = Date.parse('2030-03-04T10:00:00Z');

/** Tests name people by the part before the "@". */
export const at = (name: string) => `${name}@example.com`;
export const nameOf = (address: string) => address.split('@')[0];

const manual = (name: string, action: string) => ({ name, event: 'onChange', state: '*', manual: true, action });

/** It asks with the options that the item is created with, and ends in the state "Done" whatever the outcome. */
const ASKS_AS_TOLD = {
  rows: [
    { event: 'onCreate', newState: 'Pending', action: 'ask(item.fields.ask)' },
    manual('Remind', 'remind()'),
    manual('Escalate', 'escalate({ to: event.comment.split(" ") })'),
    { name: 'Withdraw', event: 'onChange', state: 'Pending', manual: true, newState: 'Withdrawn' },
    {
      event: 'onChange',
      state: 'Pending',
      action: 'if (item.fields.nights) item.fields.amount = item.fields.nights * 9',
    },
    { event: 'onReceive', state: 'Pending', condition: 'reply.outcome !== null', newState: 'Done' },
    {
      event: 'onReceive',
      state: '*',
      condition: '!reply.choice',
      action: 'item.attachments.push(...reply.attachments)',
    },
  ],
};

/** One item in front of `decide`, with no database. "clerk" creates it, and "chief" manages its folder. */
export async function openCase(ask: object, profiles: Record<string, object> = {}, source: any = ASKS_AS_TOLD) {
  let table = compileTable(source);
  const users = new Map<string, User>();
  const setUser = (name: string, profile: object) => users.set(at(name), newUser(at(name), profile));
  for (const [name, profile] of Object.entries(profiles)) setUser(name, profile);
  const people = {
    user: (address: string) =>
      users.get(address) ?? [...users.values()].find(({ aliases }) => aliases.includes(address)) ?? null,
    members: (role: string) =>
      [...users.values()].filter(({ roles, active }) => active && roles.includes(role)).map(({ email }) => email),
  };
  const workflow = { name: 'claims', version: 1 };
  const folder = { ...newFolder('claims', { managers: [at('chief'), 'role:editor'] }), workflow };
  const actor = (name: string) => actorOf(people.user(at(name)) ?? newUser(at(name), {}), { kind: 'mail' });
  const itemId = randomUUID();
  const sent: any[] = [];
  let item: Item | null = null;
  let now = START;

  async function put(event: any, formerTable?: Table): Promise<Decision & { mailed: string[] }> {
    const input = { seed: randomUUID(), now, item, folder, table, formerTable, people, scripts, limits };
    const decision = await decide({ ...input, event: { itemId, ...event } });
    item = decision.item && JSON.parse(JSON.stringify(decision.item));
    sent.push(...decision.letters.map(({ letter }) => ({ ...letter, id: randomUUID() })));
    const atOnce = decision.letters.filter(({ sendAt }) => sendAt === now);
    const mailed = atOnce.map(({ letter: one }) => `${nameOf(one.to[0])} ${'reason' in one ? one.reason : one.kind}`);
    return { ...decision, mailed };
  }

  /** The latest mail to this person that can be answered. */
  function ticket(name: string) {
    const { id, requestId, subject, confirms, earlier } = sent.findLast(
      (one) => one.requestId && one.to[0] === at(name),
    );
    return { id, itemId, requestId, person: at(name), subject, confirms, earlier };
  }

  function mailFrom(name: string | null, text: string, subject: string, { verified = true, ...facts }: any) {
    const origin = { from: name && at(name), fromName: null, to: [], cc: [], bcc: [], messageId: null, rawHash: '' };
    const evidence = { mode: 'relay', verified, detail: '' };
    const plain = { attachments: [], automatic: null, addressed: true, others: [], hops: 0 };
    const mail = { origin, subject, words: plainWords(text), evidence, ...plain, ...facts };
    return { actor: name && verified ? actor(name) : null, mail };
  }

  const content = { subject: 'Hotel', text: '', textHash: null, htmlHash: null, attachments: [] };
  const fields = { ask, amount: 40 };
  return {
    created: await put({ type: 'create', folder: 'claims', actor: actor('clerk'), content: { ...content, fields } }),
    put,
    actor,
    setUser,
    migrate(next: any) {
      const formerTable = table;
      table = compileTable(next);
      const admin = { ...actor('admin'), roles: ['admin'] };
      return put(
        { type: 'migrate', actor: admin, to: { ...workflow, version: 2 }, states: {}, allow: [] },
        formerTable,
      );
    },
    ticket,
    request: () => item!.request!,
    pending: () => requestView(item!.request!).pending.map(nameOf),
    wait: (ms: number) => (now += ms),
    answer: (name: string, choice: string, more = {}) =>
      put({ type: 'answer', actor: actor(name), choice, comment: '', ...more }),
    edit: (name: string, changed: object) => put({ type: 'change', actor: actor(name), patch: { fields: changed } }),
    move: (name: string, comment = '') =>
      put({ type: 'change', actor: actor('chief'), patch: {}, transition: { name }, comment }),
    reassign: (by: string, from: string, to: string, external = true) =>
      put({ type: 'reassign', actor: actor(by), from: at(from), to: at(to), external }),
    /** `facts` overrides those of a faultless reply. */
    reply(name: string | null, text: string, { ticket: held = ticket(name!), crossed = false, ...facts }: any = {}) {
      const mail = mailFrom(name, text, `Re: ${held.subject}`, facts);
      return put({ type: 'reply', ticket: held, crossed, enclosesToken: false, ...mail });
    },
    followUp: (name: string, text: string, facts = {}) =>
      put({ type: 'followUp', ...mailFrom(name, text, 'Re: Hotel', facts) }),
  };
}
