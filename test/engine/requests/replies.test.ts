import { at, openCase } from '../../support/engine.ts';

const asking = (more = {}) => openCase({ to: at('a'), ...more }, { a: { aliases: [at('ann')] } });

test('a reply counts from an alias too, and its receipt goes to the main address', async () => {
  const claim = await asking();
  const { entry, mailed } = await claim.reply('ann', 'Approved. Have a good trip.', { ticket: claim.ticket('a') });
  expect(entry).toMatchObject({ to: 'Done', actor: at('a'), details: { answer: { from: at('a'), via: 'mail' } } });
  expect(mailed).toEqual(['a notice']);
});

test('receipt: false sends none, and nor does an answer by the API', async () => {
  expect((await (await asking({ receipt: false })).reply('a', 'approve')).mailed).toEqual([]);
  expect((await (await asking()).answer('a', 'approve')).mailed).toEqual([]);
});

test.each<[string, string | null, object, string[]]>([
  ['1: automatic', 'a', { automatic: { kind: 'autoReply', sign: 'Auto-Submitted' } }, []],
  ['1 before 3', 'x', { automatic: { kind: 'list', sign: 'List-Id' } }, []],
  ['3: another sender', 'clerk', {}, ['a otherSender']],
  ['3: a plus tag', 'a+x', {}, ['a otherSender']],
  ['3: no single From', null, {}, ['a otherSender']],
  ['4: not verified', 'a', { verified: false }, ['a confirm']],
  ['4: the folder in Bcc', 'a', { addressed: false }, ['a confirm']],
  ['4: another subject', 'a', { subject: 'Re: Lunch?' }, ['a confirm']],
  ['4: two requests', 'a', { crossed: true }, ['a confirm']],
])('check %s raises no event', async (_name, from, facts, mailed) => {
  const claim = await asking();
  const decision = await claim.reply(from, 'approve', { ticket: claim.ticket('a'), ...facts });
  expect(decision).toMatchObject({ mailed, entry: { result: 'ignored', details: { reason: expect.any(String) } } });
  expect(claim.request().answers).toEqual([]);
});

test.each([
  ['Özil', 'özil', []],
  ['özil', 'Özil', []],
  ['özil', 'o\u0308zil', []],
  ['kim', '\u212Aim', ['kim']],
])('with an account for %s, excepting %s leaves %j', async (name, excepted, left) => {
  const claim = await openCase({ to: ['role:board', at('a')], except: at(excepted) }, { [name]: { roles: ['board'] } });
  expect(claim.pending()).toEqual([...left, 'a']);
});

describe("a reply that was sent on the approver's behalf", () => {
  const sentBy = async (sender: string) => {
    const ask = { to: [at('a'), at('b')], except: at('rival') };
    const claim = await openCase(ask, { clerk: { aliases: [at('pen')] }, a: { aliases: [at('ann')] } });
    const origin = { from: at('a'), sender: at(sender), to: [], cc: [], bcc: [], messageId: null, rawHash: '' };
    const { mailed } = await claim.reply('a', 'approve', { origin });
    return [mailed, claim.pending()];
  };

  test.each(['clerk', 'pen+x', 'rival', 'b'])('by %s, who is barred or has a seat, does not count', async (sender) => {
    expect(await sentBy(sender)).toEqual([['a otherSender'], ['a', 'b']]);
  });

  test.each(['assistant', 'ann'])('by %s counts', async (sender) => {
    expect(await sentBy(sender)).toEqual([['a notice'], ['b']]);
  });
});

test('check 2: a second or late reply is told what became of the request', async () => {
  const claim = await openCase({ to: [at('a'), at('b')] });
  const told = async (name: string) =>
    (await claim.reply(name, 'reject')).letters.map(({ letter }: any) => letter.text);
  await claim.reply('a', 'approve');
  expect(await told('a')).toEqual([expect.stringContaining('already answered "approve"')]);
  await claim.move('Withdraw');
  expect(await told('b')).toEqual([expect.stringContaining('closed')]);
});

test('check 4: a copy to someone else counts against later replies only', async () => {
  const others = [at('clerk')];
  expect((await (await asking()).reply('a', 'approve', { others })).entry.to).toBe('Done');
  const claim = await asking();
  const ticket = claim.ticket('a');
  await claim.reply('a', 'What was this for?', { others });
  expect((await claim.reply('a', 'approve', { ticket })).mailed).toEqual(['a confirm']);
});

test('a confirmation needs no verified sender, but passes every other check', async () => {
  const claim = await asking();
  const [first, verified] = [claim.ticket('a'), false];
  await claim.reply('a', 'approve', { verified });
  expect((await claim.reply('a', 'approve', { verified, ticket: first })).entry.result).toBe('ignored');
  const shown = claim.ticket('a');
  await claim.reply('clerk', 'approve', { ticket: shown });
  expect((await claim.reply('a', 'approve', { verified, ticket: shown })).mailed).toEqual(['a confirm']);
  expect((await claim.reply('a', 'approve', { verified })).entry).toMatchObject({ to: 'Done', actor: at('a') });
});

test('check 5: an unclear reply raises onReceive and is asked again twice, and a plain one still counts', async () => {
  const claim = await asking();
  for (const mailed of [['a unclear'], ['a unclear'], []]) {
    expect(await claim.reply('a', 'Which budget is this?')).toMatchObject({ mailed, entry: { to: 'Pending' } });
  }
  expect((await claim.reply('a', 'approve')).entry.to).toBe('Done');
});

test('a reply that is likely to be a choice is asked about five times', async () => {
  const claim = await asking();
  for (const mailed of [...Array(5).fill(['a unclear']), []]) {
    expect(await claim.reply('a', 'Approved if it is in budget')).toMatchObject({ mailed, entry: { to: 'Pending' } });
  }
});

test('an answer in reply to other mail does not count, and whoever was asked is told', async () => {
  const claim = await asking();
  expect((await claim.followUp('a', 'Thanks for the note')).mailed).toEqual([]);
  expect((await claim.followUp('clerk', 'approve')).mailed).toEqual([]);
  expect((await claim.followUp('a', 'approve')).mailed).toEqual(['a unclear']);
  expect(claim.request().answers).toEqual([]);
});
