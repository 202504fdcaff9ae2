// Counts the answers to a request: what they decide, and whose answers are still needed.
import type { Policy, Request, Seat } from '../../model/request.ts';

type Votes = Pick<Request, 'terms' | 'seats' | 'answers'>;

export function agreementsNeeded(policy: Policy, size: number): number {
  return typeof policy === 'object' ? policy.quorum : policy === 'any' ? 1 : size;
}

/** The groups that a seat's answer counts for. It still adds to the size of the others. */
const groupsOf = ({ groups, lapsed }: Seat): number[] =>
  lapsed ? groups.filter((one) => !lapsed.includes(one)) : groups;

/**
 * Shares seats out among the groups, each seat to one group, so that as many places as possible are filled
 * (a bipartite matching). This is what keeps someone in two groups from counting twice, in any order of answers.
 */
class SeatMatching {
  readonly #needed: number[];
  readonly #taken: Seat[][];

  constructor({ terms, seats }: Votes, counted: readonly Seat[]) {
    const sizeOf = (group: number) => seats.filter((seat) => seat.groups.includes(group)).length;
    this.#needed = terms.groups.map(({ policy }, group) => agreementsNeeded(policy, sizeOf(group)));
    this.#taken = terms.groups.map(() => []);
    for (const seat of counted) this.#place(seat, new Set());
  }

  get filled(): boolean {
    return this.#needed.every((_, group) => !this.#isShort(group));
  }

  /** One more agreement in this group would help: it is short, or could spare a seat for a group that is. */
  wants(group: number, seen = new Set<number>()): boolean {
    if (seen.has(group)) return false;
    seen.add(group);
    return (
      this.#isShort(group) || this.#in(group).some((seat) => groupsOf(seat).some((next) => this.wants(next, seen)))
    );
  }

  #in(group: number): Seat[] {
    return this.#taken[group] ?? [];
  }

  #isShort(group: number): boolean {
    return this.#in(group).length < (this.#needed[group] ?? 0);
  }

  #place(seat: Seat, seen: Set<number>): boolean {
    return groupsOf(seat).some((group) => {
      if (seen.has(group)) return false;
      seen.add(group);
      const taken = this.#in(group);
      const place = this.#isShort(group) ? taken.length : taken.findIndex((other) => this.#place(other, seen));
      if (place >= 0) taken[place] = seat;
      return place >= 0;
    });
  }
}

function sortSeats({ terms, seats, answers }: Votes): { agreeing: Seat[]; unanswered: Seat[] } {
  const choiceOf = new Map(answers.map((answer) => [answer.for, answer.choice]));
  return {
    agreeing: seats.filter((seat) => choiceOf.get(seat.owner) === terms.choices[0]),
    unanswered: seats.filter((seat) => !choiceOf.has(seat.owner)),
  };
}

/** Whether the first choice would win if everyone who has yet to answer, but for the `silent`, picked it. */
export function canAgree(votes: Votes, silent: readonly Seat[] = []): boolean {
  const { agreeing, unanswered } = sortSeats(votes);
  return new SeatMatching(votes, [...agreeing, ...unanswered.filter((seat) => !silent.includes(seat))]).filled;
}

/** The seats whose answer can still make a difference, in the order of asking. */
export function neededSeats(request: Request): Seat[] {
  if (request.status !== 'open') return [];
  const { agreeing, unanswered } = sortSeats(request);
  const places = new SeatMatching(request, agreeing);
  const wanted = request.terms.groups.map((_, group) => places.wants(group));
  return unanswered.filter((seat) => groupsOf(seat).some((group) => wanted[group]));
}

/** The choice that was made most often. A tie goes to the later choice. */
function commonest({ answers }: Votes, choices: readonly string[]): string | null {
  const count = (choice: string) => answers.filter((answer) => answer.choice === choice).length;
  return choices.toSorted((a, b) => count(a) - count(b)).at(-1) ?? null;
}

/** One answer against is enough where all must agree, or where it is the first answer and the first answer decides. */
function isVeto({ terms, seats, answers }: Votes, owner: string): boolean {
  const countsFor = new Map(seats.map((seat) => [seat.owner, groupsOf(seat)]));
  const firstIn = (group: number) => answers.find((answer) => countsFor.get(answer.for)?.includes(group))?.for;
  return (countsFor.get(owner) ?? []).some((group) => {
    const policy = terms.groups[group]?.policy;
    return policy === 'all' || (policy === 'any' && firstIn(group) === owner);
  });
}

/** What the latest answer decides, if anything. */
export function outcomeOf(votes: Votes): string | null {
  const { choices, decisive, groups } = votes.terms;
  const latest = votes.answers.at(-1);
  if (!latest) return null;
  if (decisive.includes(latest.choice)) return latest.choice;
  const { agreeing, unanswered } = sortSeats(votes);
  if (groups[0]?.policy === 'most') return unanswered.length ? null : commonest(votes, choices);
  if (latest.choice === choices[0]) return new SeatMatching(votes, agreeing).filled ? latest.choice : null;
  if (isVeto(votes, latest.for)) return latest.choice;
  return canAgree(votes) ? null : commonest(votes, choices.slice(1));
}

/** Those who have been asked, and whose answer is still wanted. */
export function pendingOf(request: Request): string[] {
  const answered = new Set(request.answers.map((answer) => answer.from));
  const asked = neededSeats(request).flatMap((seat) => (seat.holder ? [seat.holder, ...seat.deputies] : []));
  return [...new Set(asked)].filter((person) => !answered.has(person));
}

/** A request as scripts and the API show it. */
export const requestView = (request: Request) => ({
  id: request.id,
  status: request.status,
  choices: request.terms.choices,
  pending: pendingOf(request),
  answers: request.answers.map((answer) => ({ ...answer })),
  outcome: request.outcome,
});
