import { at, openCase } from '../../support/engine.ts';

const to = (names: string) => names.split(' ').map(at);
const three = to('a b c');
const colours = ['red', 'green', 'blue'];
const twoGroups = (first: string, second: string) => [
  { to: to(first), policy: 'any' },
  { to: to(second), policy: 'any' },
];

test.each<[string, object, string, string]>([
  ['all agree', { to: three }, 'a:approve b:approve c:approve', 'approve'],
  ['all: one voice against', { to: three }, 'a:approve b:reject', 'reject'],
  ['all: any other choice', { to: three, choices: colours }, 'c:blue', 'blue'],
  ['any: for', { to: three, policy: 'any' }, 'b:approve', 'approve'],
  ['any: against', { to: three, policy: 'any' }, 'b:reject', 'reject'],
  ['quorum reached', { to: three, policy: { quorum: 2 } }, 'a:reject b:approve c:approve', 'approve'],
  ['quorum out of reach', { to: three, policy: { quorum: 2 } }, 'a:reject c:reject', 'reject'],
  ['quorum: a tie of others', { to: three, policy: { quorum: 2 }, choices: colours }, 'a:blue b:green', 'blue'],
  ['most waits for everyone', { to: three, policy: 'most', choices: colours }, 'a:red b:red c:blue', 'red'],
  ['most: a tie', { to: to('a b'), policy: 'most', choices: colours }, 'a:green b:red', 'green'],
  ['decisive', { to: three, policy: { quorum: 2 }, decisive: 'Reject' }, 'a:approve b:reject', 'reject'],
  ['groups each agree', { groups: twoGroups('a b', 'c d') }, 'a:approve d:approve', 'approve'],
  ['groups: one is against', { groups: twoGroups('a b', 'c d') }, 'a:approve c:reject', 'reject'],
  ['a member of two groups serves either', { groups: twoGroups('a b', 'b c') }, 'b:approve a:approve', 'approve'],
])('%s', async (_name, ask, votes, outcome) => {
  const claim = await openCase(ask);
  for (const [name, choice] of votes.split(' ').map((vote) => vote.split(':'))) {
    expect(claim.request().outcome).toBeNull();
    expect((await claim.answer(name, choice)).problem).toBeUndefined();
  }
  expect([claim.request().outcome, claim.pending()]).toEqual([outcome, []]);
});

test.each<[object, RegExp]>([
  [{ to: to('clerk') }, /made or changed the item/],
  [{ to: to('a a+2'), policy: { quorum: 2 } }, /needs 2/],
  [{ to: 'role:nobody' }, /cannot be met/],
  [{ to: to('a gone') }, /deactivated/],
  [{ groups: twoGroups('a', 'a') }, /count for two groups/],
  [{ to: three, decisive: 'rejct' }, /did you mean "reject"/],
  [{ to: three, choices: ['ok', 'OK'] }, /twice/],
])('%j cannot be asked', async (ask, why) => {
  const { created } = await openCase(ask, { gone: { active: false } });
  expect(created.problem).toMatchObject({ code: 'script_error', detail: expect.stringMatching(why) });
  expect(created.letters).toEqual([]);
});

test('inOrder asks one at a time, and nobody answers before their turn', async () => {
  const claim = await openCase({ to: three, inOrder: true });
  expect(claim.created.mailed).toEqual(['a first']);
  expect((await claim.answer('b', 'approve')).problem?.code).toBe('no_open_request');
  expect((await claim.answer('a', 'approve')).mailed).toEqual(['b first']);
  expect((await claim.answer('b', 'reject')).mailed).toEqual([]);
});

test('a group that has agreed is no longer awaited', async () => {
  const claim = await openCase({ groups: twoGroups('a b', 'c d') });
  await claim.answer('a', 'approve');
  expect(claim.pending()).toEqual(['c', 'd']);
  expect((await claim.answer('b', 'reject')).problem?.code).toBe('no_open_request');
});

describe('covers', () => {
  test('an edit of what is covered voids answers and old tokens; any other does not', async () => {
    const claim = await openCase({ to: to('a b'), covers: 'amount' });
    const old = claim.ticket('b');
    await claim.answer('a', 'approve');
    expect((await claim.edit('clerk', { memo: 'late' })).mailed).toEqual([]);
    expect((await claim.edit('clerk', { amount: 900 })).mailed).toEqual(['a renewed', 'b renewed']);
    expect((await claim.reply('b', 'approve', { ticket: old })).mailed).toEqual(['b notice']);
    for (const request of [old.requestId, undefined]) {
      expect((await claim.answer('a', 'approve', { request })).problem?.code).toBe('version_conflict');
    }
    expect(claim.request().answers).toEqual([]);
    expect((await claim.answer('a', 'approve', { request: claim.request().id })).problem).toBeUndefined();
  });

  test('an edit that reaches a covered field through a script renews, and bars its editor', async () => {
    const claim = await openCase({ to: to('a b'), covers: 'amount' }, { b: { roles: ['editor'] } });
    const { mailed, letters } = await claim.edit('b', { nights: 3 });
    expect(mailed).toEqual(['a renewed']);
    expect(letters[0].letter).toMatchObject({ sheet: { subject: null, fields: [{ name: 'amount', value: 27 }] } });
  });

  test.each([
    [true, ['a']],
    [false, ['a', 'b']],
  ])('a file from an approver bars them only if its sender is verified (%s)', async (verified, left) => {
    const claim = await openCase({ to: to('a b') });
    await claim.answer('a', 'approve');
    const attachments = [{ filename: 'bill.pdf', contentType: 'application/pdf', size: 1, hash: 'ab' }];
    await claim.followUp('b', 'The new bill.', { verified, attachments });
    expect(claim.pending()).toEqual(left);
  });
});
