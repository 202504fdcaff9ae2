import { parseMessage } from '../../../src/mail/mime/parse.ts';
import { entity, html, leaf, mail, multipart, plain, type Fields } from './build.ts';

const reply = (fields: Fields, content?: string, envelopeFrom: string | null = 'ann@example.com') =>
  parseMessage(mail({ 'In-Reply-To': '<ask@flow.example.com>', ...fields }, content), envelopeFrom);
const kindOf = async (...args: Parameters<typeof reply>) => (await reply(...args)).automatic?.kind ?? null;

const group = {
  'X-Google-Group-Id': '42',
  'List-Id': '<bills.example.com>',
  'List-Post': '<mailto:bills@example.com>',
  Precedence: 'list',
};

test.each<[string, Fields]>([
  ['autoReply', { 'Auto-Submitted': 'Auto-Replied (vacation)' }],
  ['autoReply', { 'X-Autoreply': 'yes' }],
  ['autoReply', { Precedence: 'auto_reply' }],
  ['robot', { 'Auto-Submitted': 'auto-generated' }],
  ['robot', { Precedence: 'bulk' }],
  ['robot', { From: 'billing-noreply@example.com' }],
  ['robot', { From: 'Do_Not_Reply@example.com' }],
  ['bounce', { From: 'MAILER-DAEMON' }],
  ['bounce', { From: 'postmaster@example.com', Subject: 'Notice' }],
  ['bounce', { 'Return-Path': '<>' }],
  ['list', { 'List-Id': '<staff.example.com>' }],
  ['list', { ...group, From: 'bills@example.com' }],
  ['list', { ...group, 'List-Post': '<mailto:chess@googlegroups.com>' }],
])('%s: %j', async (kind, fields) => {
  expect(await kindOf(fields)).toBe(kind);
});

const SUBJECTS = Object.entries({
  autoReply: [
    'Automatic reply: Leave',
    '[EXTERNAL] Automatische Antwort: Leave',
    'Réponse automatique : Leave',
    'Respuesta automática: Leave',
    'Risposta automatica: Leave',
    'Automatisch antwoord: Leave',
    '自动回复：Leave',
    'Автоматический ответ: Leave',
    '[Auto-Reply] Leave',
    'Out of office Re: Leave',
    'Afwezig: Leave',
    'AUTO: Ann Lee is out of the office (returning 3 May)',
  ],
  bounce: ['Undeliverable: Leave', 'Unzustellbar: Leave', 'Delivery Status Notification (Failure)'],
  receipt: ['Read: Leave', 'Nicht gelesen: Leave', 'Return Receipt (displayed) - Leave'],
}).flatMap(([kind, subjects]) => subjects.map((subject) => [kind, subject]));

test.each(SUBJECTS)('%s by its subject, %j, but not after "Re:"', async (kind, subject) => {
  expect(await kindOf({ Subject: subject })).toBe(kind);
  for (const prefix of ['Re:', 'AW:', 'RE :', '[EXT] Re:', '回复：']) {
    expect(await kindOf({ Subject: `${prefix} ${subject}` })).toBeNull();
  }
});

test.each([
  ['reaction', plain('[heart]  Ann B. Lee reacted to your message:\r\n________\r\nApprove')],
  ['reaction', html('<style>p {}</style><img alt=like><p>Ann Lee hat auf Ihre Nachricht reagiert:</p>')],
  ['reaction', multipart('alternative', [plain('👍'), leaf('text/vnd.google.email-reaction+json', '{}')])],
  ['autoReply', plain('Hello,\r\n\r\nThis is an automatic reply. Yes, your mail has arrived.')],
  ['autoReply', plain('Thanks for writing. I am out of the office until May.\r\nFor urgent matters, call Bob.')],
  [null, plain('Approved. I am out of the office until May. For urgent matters, call Bob.')],
  [null, plain("I'm on leave, but go ahead. For urgent matters, call Bob.")],
  [null, plain('I am out of the office and will look at it tomorrow.')],
  [null, plain('> This is an automatic reply.\r\n\r\nApproved')],
  [null, html('<blockquote>This is an automatic reply.</blockquote>Approved')],
])('%s by its body (%#)', async (kind, content) => {
  expect(await kindOf({}, content)).toBe(kind);
});

test.each<Fields>([
  { 'Auto-Submitted': 'no' },
  { 'X-Auto-Response-Suppress': 'All' },
  { 'Return-Path': '<owner-bills@example.com>', 'Delivered-To': 'bills@example.com', 'X-Loop': 'bills' },
  { 'Return-Path': '<bounces+7@mailer.example>', 'Resent-From': 'bills@example.com' },
  group,
  { From: 'bruno.reply@example.com' },
  { From: 'postmaster@example.com' },
  { Subject: 'Out of office 3 to 7 May', 'In-Reply-To': undefined },
  { Subject: 'Automatic reply does not work', 'In-Reply-To': undefined },
  { Subject: 'Undeliverable pallets at gate 4', 'In-Reply-To': undefined },
])('a person: %j', async (fields) => {
  expect(await kindOf(fields)).toBeNull();
});

test('the null sender is a sign, and an unknown one is not', async () => {
  expect([await kindOf({}, undefined, ''), await kindOf({}, undefined, null)]).toEqual(['bounce', null]);
});

test('a sign repeats nothing that could hold a token', async () => {
  const { automatic } = await reply({ 'X-Failed-Recipients': 'leave+token@flow.example.com' });
  expect(automatic).toEqual({ kind: 'bounce', sign: 'X-Failed-Recipients header' });
});

describe('reports', () => {
  const status = [
    entity({ 'Reporting-MTA': 'dns; mx.example.com' }),
    entity({
      'Original-Recipient': 'rfc822;Bob@example.com',
      'Final-Recipient': 'rfc822; robert@example.net',
      Action: 'Failed',
      'Diagnostic-Code': 'smtp; 550 No such\r\n    user',
    }),
    entity({ 'Final-Recipient': 'rfc822; cy@example.com', Action: 'delayed', Status: '4.4.1' }),
    entity({ 'Final-Recipient': 'x400; /G=Di', Action: 'failed', Status: '5.1.1' }),
  ].join('');
  const returned = entity({ 'Message-ID': '<sent@flow.example.com>' });
  const parts = [plain('Sorry'), leaf('message/delivery-status', status), leaf('text/rfc822-headers', returned)];
  const report = {
    messageIds: ['<sent@flow.example.com>'],
    failures: [
      { recipient: 'bob@example.com', reason: '550 No such user' },
      { recipient: null, reason: '5.1.1' },
    ],
  };

  test('name the mail and those whom it failed to reach', async () => {
    expect(await reply({}, multipart('report', parts))).toMatchObject({ text: 'Sorry', report });
  });

  test('fall back on In-Reply-To', async () => {
    const message = await reply({}, multipart('report', parts.slice(0, 2)));
    expect(message.report?.messageIds).toEqual(['<ask@flow.example.com>']);
  });

  test('are read from the text of a bounce that has no status part', async () => {
    expect((await reply({}, plain(`Sorry\r\n\r\n${status}${returned}`), '')).report).toEqual(report);
    expect((await reply({}, plain('Sorry'), '')).report).toBeNull();
  });

  test('a read receipt has no failures', async () => {
    const notice = leaf('message/disposition-notification', entity({ 'Original-Message-ID': report.messageIds }));
    const message = await reply({}, multipart('report; report-type=disposition-notification', [plain('Seen'), notice]));
    expect(message).toMatchObject({ automatic: { kind: 'receipt' }, report: { ...report, failures: [] } });
  });

  test('one that a person passes on is none', async () => {
    const message = await reply({ Subject: 'Fwd: Undeliverable' }, multipart('mixed', parts));
    expect(message).toMatchObject({ automatic: null, report: null });
  });
});
