// What the manual says must happen, for one small family of tables. It shares no code with the product.

export type Choice = 'approve' | 'reject';
export type Policy = 'all' | 'any' | 'most' | { quorum: number };

export interface State {
  /** Manual rows, by name, and where each leads. */
  moves: Record<string, string>;
  /** In order of their days. One that leads nowhere only leaves its mark. */
  timers: { days: number; to?: string }[];
  ask?: { to: string[]; policy: Policy } & Record<Choice, string>;
  copies: boolean;
}

/** Items begin in the first state. Only an outcome of "approve" leads to "Approved". */
export type Plan = Record<string, State>;

function outcomeOf({ to, policy }: State['ask'], answers: Choice[]): Choice | undefined {
  const yes = answers.filter((choice) => choice === 'approve').length;
  const no = answers.length - yes;
  if (policy === 'any') return answers[0];
  if (policy === 'most') return answers.length < to.length ? undefined : yes > no ? 'approve' : 'reject';
  const needed = policy === 'all' ? to.length : policy.quorum;
  return yes >= needed ? 'approve' : to.length - no < needed ? 'reject' : undefined;
}

/** One item. Every row that fires adds a word to its log, so an event that is lost or applied twice shows there. */
export class Case {
  readonly key: string;
  readonly folder: string;
  readonly plan: Plan;
  readonly log: string[] = [];
  /** The subjects of the mail that its entries have queued. */
  readonly notices: string[] = [];
  /** The length of the log of each item that was routed from it. */
  readonly routed: number[] = [];
  state: string;
  terms = 'first-terms';
  isGone = false;
  request: { subject: string; answers: Map<string, Choice> } | undefined;
  #timers: { day: number; to?: string }[] = [];

  constructor(key: string, folder: string, plan: Plan, today: number) {
    [this.key, this.folder, this.plan] = [key, folder, plan];
    this.#enter(Object.keys(plan)[0], today);
  }

  get pending(): string[] {
    return this.request ? this.plan[this.state].ask.to.filter((one) => !this.request.answers.has(one)) : [];
  }

  /** It says whether the table has such a row here. */
  move(name: string, today: number): boolean {
    const to = this.plan[this.state].moves[name];
    if (to) this.#enter(to, today);
    return to !== undefined;
  }

  stamp(): void {
    this.log.push('stamp');
  }

  /** The terms are what requests cover, so answers so far are void. The subject is worked out afresh. */
  edit(terms: string): void {
    this.terms = terms;
    const subject = this.#step('edit');
    this.request &&= { subject, answers: new Map() };
  }

  /** It says whether the answer counts. */
  answer(person: string, choice: Choice, today: number): boolean {
    if (!this.pending.includes(person)) return false;
    const { ask } = this.plan[this.state];
    this.log.push(`${person} ${choice}`);
    const outcome = outcomeOf(ask, [...this.request.answers.set(person, choice).values()]);
    if (outcome) this.#enter(ask[outcome], today);
    return true;
  }

  leave(how: 'moved' | 'deleted'): void {
    if (how === 'moved') this.routed.push(this.log.length);
    [this.isGone, this.request, this.#timers] = [true, undefined, []];
  }

  wake(today: number): void {
    while (this.#timers[0]?.day <= today) {
      const { to } = this.#timers.shift();
      this.log.push('timer');
      if (to) this.#enter(to, today);
    }
  }

  #step(word: string): string {
    return `${this.key} step ${this.log.push(word)}.`;
  }

  #enter(state: string, today: number): void {
    const { timers, ask, copies } = this.plan[state];
    const step = this.#step(state);
    this.state = state;
    this.#timers = timers.map(({ days, to }) => ({ day: today + days, to }));
    this.request = ask && { subject: step, answers: new Map() };
    this.notices.push(step);
    if (copies) this.routed.push(this.log.length);
  }
}
