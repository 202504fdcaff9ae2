import { at, openCase } from '../../support/engine.ts';

const asking = (more = {}) => openCase({ to: at('a'), ...more });

test('"Yes" settles a reply with a comment, and the trail has the words of both', async () => {
  const claim = await asking();
  const first = await claim.reply('a', 'Approved. Nice hotel!');
  expect(first.entry.details).toMatchObject({
    typed: 'Approved. Nice hotel!',
    reading: { choice: null, likely: 'approve' },
  });
  expect((await claim.reply('a', 'Yes')).entry.details).toMatchObject({
    typed: 'Yes',
    reading: { confirms: true },
    answer: { choice: 'approve', comment: 'Approved. Nice hotel!' },
  });
});

test('"Yes" to "Was this you?" confirms a rejection as a rejection', async () => {
  const claim = await asking();
  await claim.reply('a', 'Reject. Too dear.', { verified: false });
  expect((await claim.reply('a', 'Yes')).entry.details.answer).toMatchObject({
    choice: 'reject',
    comment: 'Too dear.',
  });
});

test('a confirmation that release 0.1 asked for still counts', async () => {
  const claim = await asking();
  await claim.reply('a', 'approve', { verified: false });
  const ticket = { ...claim.ticket('a'), earlier: undefined };
  expect((await claim.reply('a', 'Yes', { ticket, verified: false })).entry.to).toBe('Done');
});

test.each([
  ['PO: 4711, ladders', 'RE: 4711, ladders', 'Done'],
  ['[EXTERNAL] Ladders', 'Re: Ladders', 'Done'],
  ['Approve: Ladders', 'Re: Approve: [EXT] Ladders', 'Done'],
  ['[4711] Ladders', 'Re: [4712] Ladders', 'Pending'],
  ['[Ladders]', 'Re: Lunch?', 'Pending'],
  ['Ladders', 'Re: Ladders [checked by the gateway]', 'Pending'],
])('a reply to %j with the subject %j leaves it %s, and no subject is a dead end', async (wanted, subject, state) => {
  const claim = await asking({ subject: wanted });
  expect((await claim.reply('a', 'Approved', { subject })).entry.to).toBe(state);
  expect((await claim.reply('a', 'Yes', { subject })).entry.to).toBe('Done');
});

test('a confirmation under a subject that the first reply did not have is asked about again', async () => {
  const claim = await asking({ subject: 'Ladders' });
  await claim.reply('a', 'Approved', { verified: false });
  for (const subject of ['Re: Lunch?', 'Re: Ladders, only one']) {
    expect((await claim.reply('a', 'Yes', { subject })).entry.to).toBe('Pending');
  }
});
