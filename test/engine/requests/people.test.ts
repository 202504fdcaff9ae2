import { at, openCase, START } from '../../support/engine.ts';

const to = (names: string) => names.split(' ').map(at);
const DAY = 86_400_000;
const away = (name: string, more = {}) => ({ delegate: { to: at(name), ...more } });
const untilTomorrow = away('d', { until: new Date(START + DAY).toISOString() });

describe('who is asked', () => {
  test('the creator is dropped under any address, unless self is set', async () => {
    const profiles = { clerk: { aliases: to('pen') } };
    const ask = { to: to('a clerk CLERK+x pen pen+y') };
    expect((await openCase(ask, profiles)).pending()).toEqual(['a']);
    expect((await openCase({ ...ask, self: true }, profiles)).pending()).toEqual(['a', 'clerk']);
  });

  test('roles are expanded, and except takes roles and aliases', async () => {
    const profiles = { a: { roles: ['x'] }, b: { roles: ['x', 'y'] }, c: { roles: ['x'], aliases: to('cee') } };
    expect((await openCase({ to: 'role:x', except: ['role:y', at('cee')] }, profiles)).pending()).toEqual(['a']);
  });

  test('an address that turns out to be the creator’s, or a closed account, cannot answer', async () => {
    const claim = await openCase({ to: to('pen b'), policy: 'any' });
    claim.setUser('clerk', { aliases: to('pen') });
    claim.setUser('b', { active: false });
    for (const name of ['pen', 'b']) expect((await claim.reply(name, 'approve')).entry.result).toBe('ignored');
  });
});

describe('an account that is deactivated while it is awaited', () => {
  test('is not mailed when its turn comes, and that is a trouble', async () => {
    const claim = await openCase({ to: to('a b'), inOrder: true });
    claim.setUser('b', { active: false });
    const { mailed, troubles } = await claim.answer('a', 'approve');
    expect(mailed).toEqual([]);
    expect(troubles).toMatchObject([{ detail: expect.stringContaining(`awaits ${at('b')},`) }]);
    expect(await claim.reassign('chief', 'b', 'n')).toMatchObject({ mailed: ['n first'], troubles: [] });
  });

  test('is a trouble only once a quorum is out of reach without it', async () => {
    const claim = await openCase({ to: to('a b c'), policy: { quorum: 2 } });
    claim.setUser('c', { active: false });
    expect(await claim.move('Remind')).toMatchObject({ mailed: ['a reminder', 'b reminder'], troubles: [] });
    expect((await claim.answer('a', 'reject')).troubles).toHaveLength(1);
  });

  test('is no trouble while a delegate or a deputy can answer for it', async () => {
    const claim = await openCase({ to: to('a') }, { a: away('d') });
    claim.setUser('a', { ...away('d'), active: false });
    expect((await claim.move('Escalate', at('e'))).troubles).toEqual([]);
    claim.setUser('d', { active: false });
    expect((await claim.move('Remind')).troubles).toEqual([]);
    claim.setUser('e', { active: false });
    expect((await claim.move('Remind')).troubles).toHaveLength(1);
  });
});

describe('delegation', () => {
  test('the delegate is asked instead, and the audit entry names both', async () => {
    const claim = await openCase({ to: to('a') }, { a: away('d') });
    expect(claim.created.mailed).toEqual(['d first']);
    expect((await claim.reply('d', 'approve')).entry.details.answer).toMatchObject({ from: at('d'), for: at('a') });
  });

  test.each([
    ['is the creator', { a: away('clerk+away') }, ['a', 'b']],
    ['has a seat', { a: away('b') }, ['a', 'b']],
    ['stands in for another', { a: away('d'), b: away('d') }, ['d', 'b']],
    ['starts later', { a: away('d', { from: '2031-01-01' }) }, ['a', 'b']],
  ])('the owner is asked where the delegate %s', async (_name, profiles, pending) => {
    expect((await openCase({ to: to('a b') }, profiles)).pending()).toEqual(pending);
  });

  test('when it ends the owner gets one mail, and only they can answer', async () => {
    const claim = await openCase({ to: to('a') }, { a: untilTomorrow });
    expect(claim.created.letters).toContainEqual({
      sendAt: START + DAY,
      letter: expect.objectContaining({ to: to('a') }),
    });
    claim.wait(DAY);
    expect((await claim.reply('d', 'approve')).mailed).toEqual(['d notice']);
    expect(claim.pending()).toEqual(['a']);
    expect((await claim.reply('a', 'approve')).entry.to).toBe('Done');
  });

  test('one that begins or is withdrawn later takes effect at the next reminder', async () => {
    const claim = await openCase({ to: to('a') });
    claim.setUser('a', untilTomorrow);
    expect((await claim.move('Remind')).mailed).toEqual(['d first']);
    claim.setUser('a', {});
    expect((await claim.move('Remind')).mailed).toEqual(['a first']);
  });
});

describe('remind and escalate', () => {
  test('a reminder goes to those who have yet to answer, and either mail can be answered', async () => {
    const claim = await openCase({ to: to('a b c') });
    const first = claim.ticket('c');
    await claim.answer('a', 'approve');
    expect((await claim.move('Remind')).mailed).toEqual(['b reminder', 'c reminder']);
    await claim.reply('b', 'approve');
    expect((await claim.reply('c', 'approve', { ticket: first })).entry.to).toBe('Done');
  });

  test('a deputy fills one seat, and the owners’ mail stays good', async () => {
    const claim = await openCase({ to: to('a b') });
    expect((await claim.move('Escalate', to('e e+2 b').join(' '))).mailed).toEqual(['e escalated', 'b reminder']);
    await claim.reply('e', 'approve');
    expect((await claim.answer('e', 'approve')).problem?.code).toBe('no_open_request');
    expect((await claim.reply('b', 'approve')).entry.to).toBe('Done');
  });

  test('nothing is escalated to the creator', async () => {
    const claim = await openCase({ to: to('a') });
    expect((await claim.move('Escalate', at('clerk+boss'))).problem?.code).toBe('script_error');
  });

  test('an edit does not undo an escalation, except for its editor', async () => {
    const claim = await openCase({ to: to('a') }, { f: { roles: ['editor'] } });
    await claim.move('Escalate', to('e f').join(' '));
    expect((await claim.edit('f', { amount: 41 })).mailed).toEqual(['a renewed', 'e escalated']);
    expect((await claim.reply('e', 'approve')).entry.to).toBe('Done');
  });
});

describe('reassigning', () => {
  test('the old holder’s mail decides nothing, and an edit keeps the new one', async () => {
    const claim = await openCase({ to: to('a') });
    expect((await claim.reassign('chief', 'a', 'n')).mailed).toEqual(['n first']);
    expect((await claim.reply('a', 'approve')).entry.result).toBe('ignored');
    expect((await claim.edit('clerk', { amount: 41 })).mailed).toEqual(['n renewed']);
  });

  test.each([
    ['by someone who is no manager', 'b', 'a', 'n', 'forbidden'],
    ['by a manager who made the item', 'clerk', 'a', 'n', 'forbidden'],
    ['to the creator', 'chief', 'a', 'clerk+2', 'conflict'],
    ['to someone who has answered', 'chief', 'a', 'b+2', 'conflict'],
    ['of a seat that has answered', 'chief', 'b', 'n', 'no_open_request'],
  ])('is refused %s', async (_name, by, from, next, code) => {
    const claim = await openCase({ to: to('a b') }, { clerk: { roles: ['editor'] } });
    await claim.answer('b', 'approve');
    expect((await claim.reassign(by, from, next)).problem?.code).toBe(code);
  });
});
