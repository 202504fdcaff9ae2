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
  test('is not mailed when its turn comes, and that is an incident', async () => {
    const claim = await openCase({ to: to('a b'), inOrder: true });
    claim.setUser('b', { active: false });
    const { mailed, incidents } = await claim.answer('a', 'approve');
    expect(mailed).toEqual([]);
    expect(incidents).toMatchObject([{ detail: expect.stringContaining(`awaits ${at('b')},`) }]);
    expect(await claim.reassign('chief', 'b', 'n')).toMatchObject({ mailed: ['n first'], incidents: [] });
  });

  test('is an incident only once a quorum is out of reach without it', async () => {
    const claim = await openCase({ to: to('a b c'), policy: { quorum: 2 } });
    claim.setUser('c', { active: false });
    expect(await claim.move('Remind')).toMatchObject({ mailed: ['a reminder', 'b reminder'], incidents: [] });
    expect((await claim.answer('a', 'reject')).incidents).toHaveLength(1);
  });

  test('raises no incident while a delegate or a deputy can answer for it', async () => {
    const claim = await openCase({ to: to('a') }, { a: away('d') });
    claim.setUser('a', { ...away('d'), active: false });
    expect((await claim.move('Escalate', at('e'))).incidents).toEqual([]);
    claim.setUser('d', { active: false });
    expect((await claim.move('Remind')).incidents).toEqual([]);
    claim.setUser('e', { active: false });
    expect((await claim.move('Remind')).incidents).toHaveLength(1);
  });
});

describe('someone who has lost the role that was asked', () => {
  const holds = (...roles: string[]) => ({ roles });
  const signers = { a: holds('x'), b: holds('x'), c: holds('x') };

  test('cannot answer by mail or API, is not reminded, and makes up no quorum', async () => {
    const claim = await openCase({ to: 'role:x', policy: { quorum: 2 } }, signers);
    claim.setUser('a', {});
    expect((await claim.reply('a', 'approve')).entry.details.reason).toContain('no longer holds the role');
    expect((await claim.answer('a', 'approve')).problem?.code).toBe('forbidden');
    expect(await claim.move('Remind')).toMatchObject({ mailed: ['b reminder', 'c reminder'], incidents: [] });
    expect((await claim.answer('b', 'approve')).entry.to).toBe('Pending');
    claim.setUser('a', holds('x'));
    expect((await claim.answer('a', 'approve')).entry.to).toBe('Done');
  });

  test('is an incident where the request needs them, until a manager gives the seat away', async () => {
    const claim = await openCase({ to: 'role:x' }, { a: holds('x') });
    claim.setUser('a', {});
    expect((await claim.move('Remind')).incidents).toMatchObject([
      { detail: expect.stringContaining('holds the role') },
    ]);
    expect((await claim.reassign('chief', 'a', 'n')).incidents).toEqual([]);
    expect((await claim.reply('n', 'approve')).entry.to).toBe('Done');
  });

  test('still answers if named by another role or an address, and an earlier answer stands', async () => {
    const profiles = { a: holds('x', 'y'), b: { ...holds('x'), aliases: to('bee') }, c: holds('x') };
    const claim = await openCase({ to: ['role:x', 'role:y', at('bee')] }, profiles);
    await claim.answer('c', 'approve');
    for (const [name, profile] of Object.entries({ a: holds('y'), b: { aliases: to('bee') }, c: {} }))
      claim.setUser(name, profile);
    await claim.answer('a', 'approve');
    expect((await claim.answer('b', 'approve')).entry.to).toBe('Done');
  });

  test('counts only for the group whose role they still hold', async () => {
    const groups = ['role:x', 'role:y'].map((role) => ({ to: role, policy: 'any' }));
    const claim = await openCase({ groups }, { a: holds('x', 'y'), b: holds('x'), c: holds('y') });
    claim.setUser('a', holds('y'));
    await claim.answer('a', 'approve');
    expect(claim.pending()).toEqual(['b']);
  });

  test('has no delegate, though a deputy may answer for the seat', async () => {
    const claim = await openCase({ to: 'role:x' }, { a: { ...holds('x'), ...away('d') } });
    claim.setUser('a', away('d'));
    expect((await claim.answer('d', 'approve')).problem?.code).toBe('forbidden');
    expect((await claim.move('Escalate', at('e'))).incidents).toEqual([]);
    expect((await claim.answer('e', 'approve')).entry.to).toBe('Done');
  });

  test('is no deputy either, before or after an edit', async () => {
    const claim = await openCase({ to: to('a') }, { e: holds('boss'), f: holds('boss') });
    await claim.move('Escalate', 'role:boss');
    claim.setUser('e', {});
    expect((await claim.answer('e', 'approve')).problem?.code).toBe('forbidden');
    expect((await claim.edit('clerk', { amount: 41 })).mailed).toEqual(['a renewed', 'f escalated']);
    claim.setUser('f', {});
    expect((await claim.reply('f', 'approve')).entry.result).toBe('ignored');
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

  test.each([
    ['is followed to someone who is present', { d: away('e'), e: away('f') }, ['f', 'b']],
    ['stops before it closes a circle', { d: away('e'), e: away('a') }, ['e', 'b']],
    ['stops before someone who is barred', { d: away('clerk'), clerk: away('e') }, ['d', 'b']],
    ['stops before someone who has a seat', { d: away('b') }, ['d', 'b']],
    ['gives no second seat to someone along it', { d: away('e'), b: away('d') }, ['e', 'b']],
  ])('a chain of delegates %s', async (_name, profiles, pending) => {
    const claim = await openCase({ to: to('a b') }, { a: away('d'), ...profiles });
    expect((await claim.move('Remind')).mailed).toEqual(pending.map((name) => `${name} reminder`));
    expect((await claim.answer(pending[0], 'approve')).entry.details.answer).toMatchObject({ for: at('a') });
  });

  test('a delegate who comes back before the owner has mail to answer, and their own delegate is too late', async () => {
    const claim = await openCase({ to: to('a') }, { a: away('d'), d: away('e') });
    expect(claim.created.mailed).toEqual(['d first', 'e first']);
    claim.setUser('d', {});
    expect((await claim.answer('e', 'approve')).problem?.code).toBe('forbidden');
    expect((await claim.reply('d', 'approve')).entry.to).toBe('Done');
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
    expect((await claim.reassign('chief', 'a', 'n')).mailed).toEqual(['a notice', 'n first']);
    expect((await claim.reply('a', 'approve')).entry.result).toBe('ignored');
    expect((await claim.edit('clerk', { amount: 41 })).mailed).toEqual(['n renewed']);
  });

  test('the owner and their delegate are told, and an address with no account must be meant', async () => {
    const claim = await openCase({ to: to('a') }, { a: away('d'), n: {} });
    expect((await claim.reassign('chief', 'a', 'n+home', false)).problem?.detail).toContain('has no account');
    expect((await claim.reassign('chief', 'a', 'n', false)).mailed).toEqual(['a notice', 'd notice', 'n first']);
  });

  test.each<[string, string, object, (claim: any) => unknown]>([
    ['holds a seat', 'chief+x b', {}, () => {}],
    ['has answered', 'chief b', {}, (claim) => claim.answer('chief', 'approve')],
    ['is a delegate', 'a b', { a: away('chief') }, () => {}],
    ['is a deputy', 'a b', {}, (claim) => claim.move('Escalate', at('chief'))],
    ['took a seat', 'a b', {}, (claim) => claim.reassign('chief', 'a', 'chief')],
    ['gave their own seat away', 'chief b', {}, (claim) => claim.reassign('chief', 'chief', 'home')],
  ])('a manager who %s chooses no other seat’s holder', async (_name, asked, profiles, first) => {
    const claim = await openCase({ to: to(asked) }, { ...profiles });
    expect(((await first(claim)) as any)?.problem).toBeUndefined();
    expect((await claim.reassign('chief', 'b', 'private')).problem?.code).toBe('forbidden');
  });

  test('a manager who chose one seat’s holder gets no other seat, by any road', async () => {
    const claim = await openCase({ to: to('a b pen') }, { boss: { roles: ['editor'] } });
    await claim.reassign('chief', 'a', 'private');
    for (const by of ['chief', 'boss']) expect((await claim.reassign(by, 'b', 'chief')).problem?.code).toBe('conflict');
    claim.setUser('b', away('chief'));
    await claim.move('Escalate', at('chief'));
    expect(claim.pending()).toEqual(['private', 'b', 'pen']);
    claim.setUser('chief', { aliases: to('pen') });
    expect((await claim.answer('chief', 'approve')).problem?.code).toBe('forbidden');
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
