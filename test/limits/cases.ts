import { randomBytes, randomUUID } from 'node:crypto';
import { DOMAIN, type Node } from '../faults/rig/node.ts';

export const MB = 2 ** 20;

/** `attempt` gives the status, with the code if it is a refusal. `beyond` is what it must give just past `most`. */
export interface Limit {
  name: string;
  most: number;
  beyond: string;
  attempt(node: Node, size: number): Promise<string>;
  /** It takes seconds, or a machine that is otherwise idle. */
  isHeavy?: boolean;
}

const outcome = async (answer: ReturnType<Node['call']>) =>
  answer.then(({ status, body }) => (status < 300 ? 'works' : `${status} ${body.code}`));
const list = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const x = (length: number) => 'x'.repeat(length);
const nested = (depth: number) => (depth === 1 ? { leaf: 1 } : { inner: nested(depth - 1) });
const file = (bytes: number, filename = 'a.bin') => ({ filename, base64: randomBytes(bytes).toString('base64') });
const padded = (json: object, bytes: number) => JSON.stringify(json).padEnd(bytes);

export function rawMail(bytes: number): string {
  const head = `From: ann@example.com\r\nSubject: ${randomBytes(8).toString('hex')}\r\n\r\n`;
  return `${head
    .padEnd(bytes - 2, `${x(70)}\n`)
    .replaceAll('x\n', '\r\n')
    .replace(/\r$/, 'x')}\r\n`;
}

const PLAIN = { rows: [{ event: 'onCreate', newState: 'Open' }] };

/** What each script does `n` times, or at the size `n`. */
const SCRIPTS = {
  effects: 'for (let i = 0; i < n; i++) audit(i)',
  recipients: "mail({ to: Array.from({ length: n }, (_, i) => `p${i}@example.com`), text: 'Hello', delay: '1w' })",
  asked: 'ask({ to: Array.from({ length: n }, (_, i) => `p${i}@example.com`), inOrder: true })',
  lookUps: 'for (let i = 0; i < n; i++) user(`p${i}of${n}@example.com`)',
  hops: "if (item.fields.n-- > 0) copyTo('scripted')",
  subject: "item.subject = 'x'.repeat(n)",
  fields: "item.fields = { a: 'x'.repeat(n - 8) }",
  notes: "audit('a', 'x'.repeat(n))",
  memory: 'new ArrayBuffer(n * 2 ** 20)',
  time: 'while (n > 1);',
};

export async function prepare(node: Node): Promise<void> {
  await node.ok('PUT', '/api/folders/store', {});
  const rows = Object.entries(SCRIPTS).map(([name, action]) => ({
    event: 'onCreate',
    condition: `item.fields.script === '${name}'`,
    action: `const { n } = item.fields; ${action}`,
    newState: 'Open',
  }));
  await node.folder('scripted', { rows: [...rows, { name: 'Note', event: 'onChange', state: 'Open', manual: true }] });
}

const create = (node: Node, item: object | string, headers = {}) =>
  outcome(node.call('POST', '/api/folders/store/items', item, headers));
const publish = (node: Node, table: object | string, name = 'tried') =>
  outcome(node.call('PUT', `/api/workflows/${name}`, table));
const timer = (node: Node, after: string) =>
  publish(node, { rows: [...PLAIN.rows, { event: 'onTimer', state: 'Open', after, newState: 'Late' }] });
const entry = (index: number) => ({ kind: 'document', name: `${index}.txt`, base64: btoa(randomUUID()) });
const search = (node: Node, q: string) => outcome(node.call('GET', `/api/items?q=${encodeURIComponent(q)}`));
const script = (name: keyof typeof SCRIPTS) => (node: Node, n: number) =>
  outcome(node.call('POST', '/api/folders/scripted/items', { fields: { script: name, n } }));
const smtp = async (node: Node, to: string[], raw: string) =>
  node.deliver('ann@example.com', to, raw).then((code) => (code === 250 ? 'works' : `SMTP ${code}`));

/** Besides what it is given, it has four elements and one attribute. */
function xmlSet(node: Node, elements: string, text: string): Promise<string> {
  const message = `<message><to>ann@example.com</to><text>${text}</text>${elements}</message>`;
  return outcome(node.call('POST', '/api/outbox', `<set held="true">${message}</set>`));
}

async function comment(node: Node, length: number): Promise<string> {
  const { id } = await node.ok('POST', '/api/folders/scripted/items', { fields: { script: 'effects', n: 0 } });
  return outcome(node.call('POST', `/api/items/${id}/transitions`, { name: 'Note', comment: x(length) }));
}

type Row = [name: string, most: number, attempt: Limit['attempt'], weight?: 'heavy'];

const rowsByRefusal = (message: number): Record<string, Row[]> => ({
  '413 too_large': [
    ['bytes of an attachment', message, (node, n) => create(node, { attachments: [file(n)] })],
    ['bytes of text', message, (node, n) => create(node, { text: x(n) })],
    ['bytes of text and files', message, (node, n) => create(node, { text: x(1000), attachments: [file(n - 1000)] })],
    [
      'bytes of posted mail',
      message,
      (node, n) => outcome(node.call('POST', `/api/mail?to=store@${DOMAIN}`, rawMail(n))),
    ],
    ['bytes of a write', Math.ceil((message * 4) / 3) + MB, (node, n) => create(node, padded({}, n))],
    ['bytes of fields', MB, (node, n) => create(node, { fields: { a: x(n - 8) } })],
    [
      'bytes of the fields of attachments',
      MB,
      (node, n) => create(node, { attachments: [{ ...file(1), fields: { a: x(n - 10) } }] }),
    ],
    ['depth of fields', 64, (node, n) => create(node, { fields: nested(n) })],
    ['characters of a subject', 998, (node, n) => create(node, { subject: x(n) })],
    [
      'values of a body',
      2_000_000,
      async (node, n) => {
        const zeros = (count: number) => ({ op: 'create', folder: 'store', fields: { a: Array(count).fill(0) } });
        // An operation has five besides its zeros, and the body one of its own.
        const operations = [...list(4, () => zeros(400_000 - 5)), zeros(n - 1_600_000 - 6)];
        return outcome(node.call('POST', '/api/batch', { operations }));
      },
      'heavy',
    ],
    ['elements of an XML set', 500_000, (node, n) => xmlSet(node, '<attachments/>'.repeat(n - 4), 'Hello'), 'heavy'],
    ['entities of an XML set', 2_000_000, (node, n) => xmlSet(node, '', '&lt;'.repeat(n - 1)), 'heavy'],
    ['bytes of a table', 4 * MB, (node, n) => publish(node, padded(PLAIN, n))],
    ['bytes of another body', MB, (node, n) => outcome(node.call('PUT', '/api/folders/other', padded({}, n)))],
  ],
  '400 bad_request': [
    ['attachments', 1000, (node, n) => create(node, { attachments: list(n, (i) => file(0, `${i}.txt`)) })],
    [
      'operations of a batch',
      1000,
      (node, n) =>
        outcome(node.call('POST', '/api/batch', { operations: list(n, () => ({ op: 'create', folder: 'store' })) })),
    ],
    ['items of a page', 1000, (node, n) => outcome(node.call('GET', `/api/items?folder=scripted&limit=${n}`))],
    [
      'entries of an import',
      100,
      (node, n) => outcome(node.call('POST', '/api/folders/store/imports', { entries: list(n, entry) })),
    ],
    [
      'messages steered by id',
      20_000,
      (node, n) => outcome(node.call('POST', '/api/outbox/hold', { ids: list(n, () => randomUUID()) })),
    ],
    ['characters of a comment', 20_000, comment],
    ['characters of a filename', 1000, (node, n) => create(node, { attachments: [file(1, x(n))] })],
    ['characters of an Idempotency-Key', 255, (node, n) => create(node, {}, { 'idempotency-key': x(n) })],
    ['characters of a folder name', 37, (node, n) => outcome(node.call('PUT', `/api/folders/${x(n)}`, {}))],
    ['characters of a table name', 37, (node, n) => publish(node, PLAIN, x(n))],
    ['characters of a search', 1000, (node, n) => search(node, x(n))],
    ['terms of a search', 16, (node, n) => search(node, list(n, (i) => `w${i}`).join(' '))],
    ['words of a phrase', 64, (node, n) => search(node, `"${'word '.repeat(n)}"`)],
    ['wildcards of a word', 8, (node, n) => search(node, 'x*'.repeat(n))],
    [
      'messages of a set',
      20_000,
      (node, n) =>
        outcome(
          node.call('POST', '/api/outbox', {
            held: true,
            messages: list(n, (i) => ({ to: `p${i}@example.com`, text: 'Hello' })),
          }),
        ),
      'heavy',
    ],
    [
      'characters of a password',
      256,
      async (node, n) => {
        await node.ok('PUT', '/api/users/ann@example.com', {});
        return outcome(
          node.call('PUT', '/api/users/ann@example.com/password', { password: 'plum kettle '.padEnd(n, 'x') }),
        );
      },
      'heavy',
    ],
  ],
  '422 invalid_workflow': [
    ['years of a timer', 100, (node, n) => timer(node, `P${n}Y`)],
    ['business days of a timer', 3000, (node, n) => timer(node, `${n}bd`)],
    [
      'rules of a table',
      100,
      (node, n) => publish(node, { ...PLAIN, rules: list(n, () => ({ state: 'Open', frozen: true })) }),
    ],
    [
      'rows of a table',
      5000,
      (node, n) => publish(node, { rows: list(n, (i) => ({ ...PLAIN.rows[0], condition: `item.fields.n === ${i}` })) }),
      'heavy',
    ],
  ],
  '422 script_limit': [
    ['effects of an event', 1000, script('effects')],
    ['routing hops', 16, script('hops')],
    ["characters of a script's subject", 998, script('subject')],
    ["bytes of a script's fields", MB, script('fields'), 'heavy'],
    // A note is kept with a few bytes of its own.
    ['kilobytes of audit notes', 1023, (node, n) => script('notes')(node, n * 1024), 'heavy'],
    ['recipients of a mail', 1000, script('recipients'), 'heavy'],
    ['people asked', 1000, script('asked'), 'heavy'],
    // The interpreter and the event have a share of the 64 MB.
    ['megabytes of a script', 1, (node, n) => script('memory')(node, n === 1 ? 56 : 65), 'heavy'],
    ['a script that ends, and one that does not', 1, script('time')],
    ['people looked up', 5000, script('lookUps'), 'heavy'],
  ],
  'SMTP 552': [['bytes of mail', message, (node, n) => smtp(node, [`store@${DOMAIN}`], rawMail(n))]],
  'SMTP 452': [
    [
      'recipients of an envelope',
      100,
      (node, n) =>
        smtp(
          node,
          list(n, (i) => `store+${i}@${DOMAIN}`),
          rawMail(100),
        ),
    ],
  ],
});

/** The limits that the manual states, for a site whose largest message has this many bytes. */
export const limitsFor = (messageBytes: number): Limit[] =>
  Object.entries(rowsByRefusal(messageBytes)).flatMap(([beyond, rows]) =>
    rows.map(([name, most, attempt, weight]) => ({ name, most, beyond, attempt, isHeavy: weight === 'heavy' })),
  );
