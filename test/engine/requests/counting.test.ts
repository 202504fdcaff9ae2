import * as fc from 'fast-check';
import { at, nameOf, openCase } from '../../support/engine.ts';

const HUMANS = ['a', 'b', 'c', 'd', 'e', 'clerk'];
const human = fc.constantFrom(...HUMANS);
/** Each has a main address, an alias and a plus tag. */
const address = fc.tuple(human, fc.constantFrom('', '', '', '.alias', '+tag')).map((parts) => parts.join(''));
const humanBehind = (name: string) => name.split(/[.+@]/)[0];

const group = fc.record({
  to: fc.array(address, { minLength: 1, maxLength: 4 }),
  policy: fc.constantFrom<any>('all', 'any', 'any', { quorum: 2 }),
});
const step = fc.oneof(
  { weight: 10, arbitrary: fc.tuple(fc.constant('approve'), address, human) },
  fc.tuple(fc.constantFrom('reject', 'escalate', 'escalate', 'delegate', 'reassign'), address, human),
);

/** Tries every way to give each agreeing seat to one of its groups. */
function canFill(needs: number[], [groups, ...rest]: number[][]): boolean {
  if (!groups) return needs.every((need) => need <= 0);
  return groups.some((one) => canFill(needs.with(one, needs[one] - 1), rest));
}

test('a request is approved exactly when distinct humans, none of them the creator, fill every group', async () => {
  let approvals = 0;
  const cases = fc.record({
    groups: fc.array(group, { minLength: 1, maxLength: 3 }),
    delegations: fc.array(fc.tuple(human, address), { maxLength: 3 }),
    inOrder: fc.boolean(),
    steps: fc.array(step, { minLength: 20, maxLength: 30 }),
  });
  const property = fc.asyncProperty(cases, async ({ groups, delegations, inOrder, steps }) => {
    const profile = (name: string, to?: string) => ({
      aliases: [at(`${name}.alias`)],
      delegate: to && to !== name ? { to: at(to) } : null,
    });
    const profiles = Object.fromEntries(HUMANS.map((name) => [name, profile(name, new Map(delegations).get(name))]));
    const claim = await openCase({ groups: groups.map((one) => ({ ...one, to: one.to.map(at) })), inOrder }, profiles);
    const members = groups.map(({ to }) => new Set(to.map(humanBehind).filter((name) => name !== 'clerk')));
    const needs = groups.map(({ policy }, i) => Math.max(1, policy === 'all' ? members[i].size : (policy.quorum ?? 1)));
    const groupsOf = (name: string) => members.flatMap((names, i) => (names.has(name) ? i : []));
    const seats = new Map(HUMANS.map((name) => [name, groupsOf(name)] as const).filter(([, own]) => own.length));
    expect(!claim.created.problem).toBe(canFill(needs, [...seats.values()]));
    if (claim.created.problem) return;

    for (const [kind, name, other] of steps) {
      if (kind === 'escalate') await claim.move('Escalate', at(name));
      else if (kind === 'delegate') {
        claim.setUser(other, profile(other, name));
        await claim.move('Remind');
      } else if (kind === 'reassign') {
        const before = claim.request().seats.map(({ owner }) => humanBehind(owner));
        await claim.reassign('chief', other, name);
        const gone = before.find((one, i) => one !== humanBehind(claim.request().seats[i].owner));
        if (gone) seats.set(humanBehind(name), seats.get(gone)!);
      } else await claim.answer(name, kind);

      const { answers, outcome } = claim.request();
      const voters = answers.map(({ from }) => humanBehind(from));
      expect(new Set([...voters, 'clerk']).size).toBe(answers.length + 1);
      expect(new Set(answers.map((answer) => humanBehind(answer.for))).size).toBe(answers.length);
      const agreeing = answers.filter(({ choice }) => choice === 'approve').map((one) => humanBehind(nameOf(one.for)));
      const theirGroups = agreeing.map((one) => seats.get(one)!);
      expect(outcome === 'approve').toBe(canFill(needs, theirGroups));
      if (outcome === null) expect(claim.pending()).not.toEqual([]);
    }
    if (claim.request().outcome === 'approve') approvals++;
  });
  await fc.assert(property, { seed: 3, numRuns: 250 });
  expect(approvals).toBeGreaterThan(30);
}, 60_000);
