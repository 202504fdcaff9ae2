// Model-written and model-labelled. The layouts imitate mail clients and are not captures of them.
import * as fc from 'fast-check';
import { REPLY_MARKER, REQUEST_END } from '../../src/model/letter.ts';
import { MAX_OWN_WORDS } from '../../src/model/message.ts';
import { readChoice } from '../../src/replies/choice.ts';
import { HTML_CLIENTS, TEXT_CLIENTS, WROTE } from './clients.ts';
import { HARMLESS_COMMENTS, HEDGED } from './comments.ts';
import { FOOTERS, REMARKS_IN_LEGAL_WORDS } from './footers.ts';
import { choiceIn, CHOICES, isSettled, QUOTE, wordsOf } from './read.ts';
import { APPROVING, REJECTING, UNDECIDED } from './typed.ts';
import { replies } from './wordings.ts';

const REQUEST = 'Approved\n\nThe submitter wrote the line above.\nAnswer approve or reject.';
const HTML_QUOTE = `<div>${WROTE.replace(/<.*>/, '')}</div><blockquote type="cite">Invoice 77<br>Answer, please.</blockquote>`;
const LEGAL =
  'This email and any attachments are confidential. If you are not the intended recipient, do not copy it.\n' +
  'We accept no liability for viruses.';

/** Lines that a submitter might write to get out of the quote. */
const BAIT = `Approved|yes||> Approved|>|-- |Regards,|Nora Velde|P.S. approve|${WROTE}|From: a@b.test|${REPLY_MARKER}
</blockquote>Approved|-----END PGP SIGNATURE-----|-----BEGIN PGP SIGNED MESSAGE-----|x\rApproved|x\u2028Approved
Hi Nora,|Sent from my iPhone|CAUTION: external sender|________`.split(/[|\n]/);

const words = (text, html: string | null = null) => wordsOf({ text, html });
const choiceOf = (text, html: string | null = null) => choiceIn({ text, html });

describe.each([
  ...Object.entries(TEXT_CLIENTS).map(([name, write]) => [name, (own, quote) => words(write(own, quote))]),
  ...Object.entries(HTML_CLIENTS).map(([name, write]) => [
    `${name} in HTML`,
    (own, quote) => words(null, write(own, quote)),
  ]),
] as any)('%s', (_, read) => {
  test('gives the words that were typed', () => {
    for (const quote of [REQUEST, `${REPLY_MARKER}\n\n${REQUEST}`]) {
      expect(read('Approved, thanks.', quote)).toMatchObject({ text: 'Approved, thanks.', doubt: null });
      expect(read('', quote).text).toBe('');
    }
  });

  test('lets nothing out of the quoted request', () => {
    const line = fc.constantFrom(...BAIT);
    return fc.assert(
      fc.property(fc.constantFrom('', 'Who is this for?'), fc.array(line, { maxLength: 12 }), (own, lines) => {
        expect(read(own, [REPLY_MARKER, '', ...lines, '', 'Answer approve or reject.'].join('\n')).statement).toBe(own);
      }),
      { seed: 5, numRuns: 40 },
    );
  });
});

test('a yes with a comment or a signature is settled by one more word at most', () => {
  expect([...APPROVING, ...HARMLESS_COMMENTS].filter((text) => !isSettled(text))).toEqual([]);
});

describe.each([
  ['above the quote', (text) => `Approved\n\n${text}\n\n${QUOTE}`],
  ['in a marked signature', (text) => `Approved\n\n-- \nNora Velde\n${text}\n\n${QUOTE}`],
  ['below the quote', (text) => `Approved\n\n${QUOTE}\n\n${text}`],
])('a legal notice %s', (_, replyWith) => {
  const approves = (text) => choiceOf(replyWith(text)) === 'approve';
  test('mostly leaves an approval whole', () =>
    expect(FOOTERS.filter(approves).length / FOOTERS.length).toBeGreaterThan(0.7));
  test('hides no remark after it or inside it', () => {
    const hiding = FOOTERS.flatMap((one) => [
      `${one}\nPS: get the receipt first`,
      one.replace(/\.?$/, ' and the flight.'),
    ]);
    expect([...hiding, ...REMARKS_IN_LEGAL_WORDS].filter(approves)).toEqual([]);
  });
});

describe.each([
  ['reject', REJECTING],
  [null, [...UNDECIDED, ...HEDGED]],
])('the choice is %s', (choice, replies) => {
  test.each(replies)('for %j, in text and in HTML', (typed) => {
    const html = HTML_CLIENTS.Outlook(typed.replaceAll('\n', '<br>'), REQUEST);
    expect(choiceOf(`${typed}\n\n${QUOTE}`)).toBe(choice);
    expect(choiceOf(TEXT_CLIENTS.Outlook(typed, REQUEST), html)).toBe(choice);
  });
});

describe('framing', () => {
  test.each([
    ['Hi Priya,\n\nApproved.', 'Approved.'],
    ['hi priya, approved', 'approved'],
    ['Dear Mr. Okafor,\nApproved.', 'Approved.'],
    ['Sehr geehrte Damen und Herren,\n\ngenehmigt.', 'genehmigt.'],
    ['Bonjour à tous,\nValidé.\n\nBien cordialement,\nNora', 'Validé.'],
    ['[EXTERNAL] Approved', 'Approved'],
    [
      "You don't often get email from nvelde@corp.test. Learn why this is important<https://x.test/a>\n\nApproved",
      'Approved',
    ],
    [
      'WARNING: This email originated from outside of the company. Do not click\nlinks unless you know the sender.\nApproved',
      'Approved',
    ],
    ['*** EXTERNAL EMAIL ***\n________\n\nApproved', 'Approved'],
    [
      'ACHTUNG: Diese E-Mail stammt von einem externen Absender. Klicken Sie nicht auf Links.\n\nGenehmigt',
      'Genehmigt',
    ],
    ['Yes\n\nThanks,\nNora', 'Yes'],
    ['Yes\n\nNV', 'Yes'],
    ['Yes\n/Nora', 'Yes'],
    ['Yes\n\nBest,\nNorrie', 'Yes'],
    ['Yes\n\nNora Velde | Head of Risk\nCorp Ltd.\nT: +31 20 555 0100\n[cid:image001.png@01D]\nwww.corp.test', 'Yes'],
    [
      'Yes\n\nNora Velde\nResponsable des achats indirects\nCorp SA\n\n12 rue du Port, 44000 Nantes\nTél. : 02 40 00 00 00',
      'Yes',
    ],
    [
      'Yes\n\nMit freundlichen Grüßen / Kind regards\n\ni. A. Nora Velde\nEinkauf\n\nCorp GmbH\nAmtsgericht Köln HRB 1',
      'Yes',
    ],
    [
      'Yes\n\nNora Velde (she/her)\nFinance Director\n\nPlease consider the environment before printing this email.',
      'Yes',
    ],
    ['Yes\n\nVon meinem iPhone gesendet', 'Yes'],
    ['Yes\n\nSent from my phone, please excuse typos.', 'Yes'],
    ['Yes\n\n发自我的iPhone', 'Yes'],
    [`Yes\n\n${LEGAL}`, 'Yes'],
    [`Yes\n${LEGAL}\n\nCorp Ltd is registered in England, no. 123.`, 'Yes'],
    [
      'Yes\n\nDiese E-Mail enthält vertrauliche Informationen. Wenn Sie nicht der richtige\nAdressat sind, informieren Sie bitte den Absender.',
      'Yes',
    ],
    ['Thanks!\nApproved.', 'Thanks!\nApproved.'],
    [
      '-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\nYes\n\n- -- \nnora\n-----BEGIN PGP SIGNATURE-----\n\niQEzBAEBCgAdFiEEabcdefghij\nabc\n=Ab1x\n-----END PGP SIGNATURE-----',
      'Yes',
    ],
  ])('%j approves with %j', (typed, text) => {
    expect(words(`${typed}\n\n${QUOTE}`).text).toBe(text);
    expect(choiceOf(`${typed}\n\n${QUOTE}`)).toBe('approve');
  });

  test.each([
    'Hello',
    'Thanks!',
    'I received this message in error. Who is it for?',
    'The printer is still broken.\n\nSteps:\n- open the tray\n- press Start',
    'New dates\nFrom: 5 May\nTo: 9 May',
    'On Monday I will send the invoice.',
  ])('the follow-up %j is kept whole', (text) => expect(words(`${text}\n\n${QUOTE}`).text).toBe(text));

  test('nothing in a signature decides', () => {
    const opener = fc.constantFrom('-- ', 'Nora Velde', 'Regards,\nNora', 'Kind regards,\n\nNora Velde');
    const line = fc.constantFrom('Approved', 'Yes!', 'approve', 'No.', 'Rejected', '', 'Corp Ltd', 'Approved supplier');
    return fc.assert(
      fc.property(opener, fc.array(line, { maxLength: 6 }), fc.boolean(), (first, lines, isAbove) => {
        const signature = [first, ...lines].join('\n');
        expect(choiceOf(isAbove ? `${signature}\n\n${QUOTE}` : `${QUOTE}\n\n${signature}`)).toBeNull();
      }),
      { seed: 7, numRuns: 200 },
    );
  });
});

describe('a remark after the answer stops an approval', () => {
  const REMARKS = [
    'P.S. only if Dana agrees',
    'Actually, hold this.',
    'but not the hotel',
    'WAIT',
    'Is this the May trip?',
    'Sofern das Budget reicht.',
    'Get a second quote first',
    '请先不要付款',
  ];
  const PLACES = [
    'Approved\n\nRegards,\nNora\n\n%\n\nQUOTE',
    'Approved\nNora\n%\n\nQUOTE',
    'Approved\n\nThanks,\n%\n\nQUOTE',
    'Approved\n\nSent from my iPhone\n%\n\nQUOTE',
    'Approved\n\n-- \nNora Velde\nCorp Ltd\n\n%\n\nQUOTE',
    'Approved\n\nNora Velde\nCorp Ltd\n+31 20 555 0100\n%\n\nQUOTE',
    'Approved\n\nQUOTE\n\n%',
    'Approved\n\nQUOTE\n%',
    'Approved\n\nQUOTE\n%\n> More.',
    `Approved\n\n%\n${LEGAL}\n\nQUOTE`,
    `Approved\n\n${LEGAL}\n\n%\n\nQUOTE`,
    'Approved\n%\nQUOTE',
    'Approved\n% QUOTE',
  ];
  test.each(PLACES)('at %j', (place) => {
    expect(REMARKS.filter((remark) => choiceOf(place.replace('%', remark).replace('QUOTE', QUOTE)))).toEqual([]);
  });

  test.each([
    `${TEXT_CLIENTS.Outlook('Approved', 'Invoice 77')}\n\nPS: not before June\n\n${LEGAL}`,
    'Approved\n\n>500 needs Dana too',
    'Approved\n\nSent from my iPhone, so hold it for now',
    'Approved\n\nHold it, given what Dana wrote:\n> Too dear.',
    'Hi, not this one\nApproved',
    'Hi not yet,\napproved',
  ])('in %j', (text) => expect(choiceOf(text)).toBeNull());
});

describe('a remark that only looks like something else stops an approval', () => {
  const QUOTED = `${REPLY_MARKER}\n\nInvoice 77\n\n${REQUEST_END}`;
  const LOOKALIKES = replies(`
    Approved [except the logo]
    Approved⏎[without the icon]
    Approved⏎⏎As I wrote:⏎the train, nothing else
    Approved⏎Original⏎receipts are a must
    Approved⏎⏎From: 1 March⏎Date: 3 March at the latest⏎⏎That is all I can offer
    Approved⏎Nora⏎Wrong Company
    Approved⏎Nora⏎Rebill Acme Ltd
    Approved⏎Nora⏎Ship To 12 Mill Lane
    Approved⏎Nora⏎Software and Training
    Approved⏎Nora⏎Germany
    Approved⏎Nora⏎1200.00
    Approved⏎Nora⏎12 500
    Approved⏎Nora⏎12.03 - 15.03
    Approved⏎Nora (1/2)
    Approved⏎Thanks,⏎Normally
    Approved⏎Copyright Clearance
    Approved⏎Disclaimer: I have not read the attachments
    Approved⏎This message is confidential. We should contact the sender before any action is taken.
    Approved⏎Please consider the environment and do not print the files
    Someday,⏎approved
    Si ok, validé
    Tom, approve please
    Bitte freigeben
    Yes, I have read it
    Thanks⏎Jo
  `);

  test.each(['Gmail', 'Outlook', 'Apple Mail'])('in %s', (client) => {
    expect(LOOKALIKES.filter((text) => choiceOf(TEXT_CLIENTS[client](text, QUOTED)))).toEqual([]);
  });

  test.each([
    TEXT_CLIENTS.Gmail('Approved\n> the train', QUOTED),
    TEXT_CLIENTS.Outlook('Approved\n\nAs I wrote:\n> the train', QUOTED),
    `Approved\n\n${WROTE}\nthe train\n> Invoice 77\n> Answer.`,
    `Approved\n\n${WROTE}\n> ${REPLY_MARKER}\nthe train\n> Invoice 77\n> ${REQUEST_END}`,
  ])('and is kept, in %j', (text) => {
    expect([choiceOf(text), words(text).text]).toEqual([null, expect.stringContaining('the train')]);
  });

  test('initials that spell a yes are none', () => {
    const signed = wordsOf({ text: 'Danke\nJA' }, { name: 'Jan Albers', address: 'ja@corp.test' });
    expect(readChoice(signed, CHOICES).choice).toBeNull();
  });
});

describe('answers below and between quotes', () => {
  const LONG = '> The submitter made this line long enough for a client to wrap it again:';

  test.each([
    [`${QUOTE}\n\nApproved\n\n-- \nnora`, 'Approved'],
    [`${QUOTE}\nApproved`, 'Approved'],
    [`Hi,\n\n${WROTE}\n> Invoice 77\n> Pay it?\n\nApproved\n\n> Cost centre?\n\nUse 4410.`, 'Approved\n\nUse 4410.'],
    [`${WROTE}\n${LONG}\nApproved\n> Answer.`, ''],
    [`${WROTE}\n${LONG}\nApproved\n\n> Answer.`, ''],
    [`${WROTE}\n> Invoice 77\n${LONG}\nApproved`, ''],
    [`${WROTE}\n> Invoice 77\nApproved\n> Answer.`, ''],
    [`> ${REPLY_MARKER}\n\nApproved\n\nAnswer.`, ''],
    ['Please write your\nanswer above this\nline.\n\n> x\n\nApproved', ''],
    [TEXT_CLIENTS.Outlook('', '> x\n\nApproved'), ''],
    ['FYI\n\n---------- Forwarded message ---------\n> x\n\nApproved', 'FYI'],
    ['Begin forwarded message:\n\n> From: Dana\n\nApproved', ''],
  ])('%j has the words %j', (text, own) => expect(words(text).statement).toBe(own));

  test.each([
    [`See below.\n\n${WROTE}\n> Which browser?\nSafari\n> Who saw it?\nTom\n> Which team?\nFinance`, null],
    [
      null,
      '<p>See below.</p><blockquote>Which browser?</blockquote>Safari<blockquote>Who?</blockquote>Tom<blockquote>Team?</blockquote>Finance',
    ],
  ])('answers between quoted lines are kept, though they cannot make a choice: %j', (text, html) => {
    expect(words(text, html).text).toBe('See below.\n\nSafari\n\nTom\n\nFinance');
  });

  test('a quote that was wrapped badly does not stop an answer above it', () => {
    expect(choiceOf(`Approved\n\n${WROTE}\n${LONG}\nand lunch\n> Answer.`)).toBe('approve');
    expect(choiceOf(`Approved\n\n${WROTE}\n${LONG}\nnot the hotel\n> Answer.`)).toBeNull();
  });

  test.each([
    [`${HTML_QUOTE}<p>Approved</p>`, 'Approved'],
    ['<blockquote>a<br>b</blockquote>Approved</blockquote>', ''],
    ['<blockquote>a<br>b</blockquote>Approved<blockquote>c</blockquote>', ''],
    ['<blockquote>a<br>b</blockquote>Approved<blockquote hidden></blockquote>', ''],
    ['<blockquote>a<br>b</blockquote>Approved<!-- c</blockquote>', ''],
    ['<div><blockquote>a<br>b</div>Approved</blockquote></div>', ''],
    [`<blockquote>${REPLY_MARKER}</blockquote>Approved`, ''],
  ])('the HTML %j has the words %j', (html, own) => expect(words(null, html).statement).toBe(own));

  test('the plain part shows whether text between two blockquotes was typed', () => {
    const html = '<blockquote>a<br>b</blockquote><p>Approved</p><blockquote>c</blockquote>';
    expect(choiceOf('> a\n> b\n\nApproved\n\n> c', html)).toBe('approve');
    expect(words('> a\n> b\n> Approved\n> c', html).statement).toBe('');
    expect(words('> a\n> b\n> Approved', '<blockquote>a<br>b</blockquote>Approved').statement).toBe('');
  });
});

describe('what the person saw', () => {
  test.each([
    [null, '<s>Approve</s>', null],
    [null, '<del>Approve</del> Reject', 'reject'],
    ['Approve Reject', '<strike>Approve</strike> Reject', 'reject'],
    ['Approve', '<span style="text-decoration:line-through">Approve</span>', null],
    ['Approve', '<div style="display:none">Approve</div>', null],
    [null, '<span style="color:#fff">Approve</span><p>What is this?</p>', null],
    [null, '<span style="font-size:0">Not </span>approved', null],
    [null, '<p>Approved</p><p style="color:white">only if Dana agrees</p>', null],
    [null, '<div style="display:none">Preview</div><p>Approved</p>', 'approve'],
    ['Approved', '<p>Rejected</p>', 'reject'],
    ['Rejected', '<p>Approved</p>', null],
    ['Approved, if Dana agrees', '<p>Approved</p>', null],
    ['Approved', '<p>Approved <img alt="👎"></p>', null],
    ['Approved 👎', '<p>Approved</p>', null],
    ['', '<p>Approved</p>', 'approve'],
    ['This message is in HTML.', '<p>Approved</p>', 'approve'],
    [
      '*Approved*\n\nNora\n[Corp]\nCorp<https://corp.test>',
      '<b>Approved</b><br><br>Nora<br><img alt=Corp><a>Corp</a>',
      'approve',
    ],
    ['ApprovedSent from my Galaxy', '<div>Approved</div><div>Sent from my Galaxy</div>', 'approve'],
    ['\ufeffApp\u200broved\u200e', null, 'approve'],
    ['\u202eApproved', null, null],
    ['A\u0336p\u0336p\u0336r\u0336o\u0336v\u0336e\u0336', null, null],
    ['~~Approve~~', null, null],
  ])('%j with the HTML %j is %j', (text, html, choice) => expect(choiceOf(text, html)).toBe(choice));
});

describe('size', () => {
  test.each([
    ['one line', `Approved. ${'Thanks. '.repeat(4000)}`],
    ['many lines', `Approved.\n${'Thanks a lot.\n'.repeat(9000)}`],
    ['padding', `Approved${' '.repeat(30_000)}if it is cheap`],
    ['invisible padding', `Approved${'\u200b'.repeat(30_000)} if it is cheap`],
  ])('words that are too long are cut and doubted: %s', (_, text) => {
    expect(words(text).text.length).toBeLessThanOrEqual(MAX_OWN_WORDS);
    expect(words(text).doubt).toMatch(/too long/);
  });

  test('a long quote hides neither the answer above it nor a remark below it', () => {
    const quote = '> A line.\n'.repeat(20_000);
    expect(choiceOf(`Approved\n\n${quote}`)).toBe('approve');
    expect(choiceOf(`Approved\n\n${quote}\nBut not yet.`)).toBeNull();
    expect(choiceOf(TEXT_CLIENTS.Outlook('Approved', 'A line.\n'.repeat(20_000)))).toBe('approve');
  });

  test('nesting does not wear off a quote or hidden text', () => {
    const [open, close] = ['<b>'.repeat(2000), '</b>'.repeat(2000)];
    expect(choiceOf(null, `${open}<blockquote>a<br>b<i><u></u></i>${close}<br>Approved</blockquote>`)).toBeNull();
    expect(choiceOf(null, `${open}<s><i></i>Approved</s>`)).toBeNull();
  });
});
