import { listOf } from '../../../model/schema.ts';
import { anyOf, foldedSpellings } from '../../wildcard.ts';
import type { TransportRule } from './configuration.ts';
import { merge, type MailToSend, type PartialResult, type SendResult, type Transport } from './transport.ts';

/** What the rules test, for one recipient. */
export interface Sample {
  from: string;
  to: string;
  folder?: string | null;
  bytes: number;
  urgent?: boolean;
}

function matcherOf(patterns: string | string[] | undefined): (text: string | null | undefined) => boolean {
  if (patterns === undefined) return () => true;
  const matches = anyOf(patterns);
  return (text) => typeof text === 'string' && matches(foldedSpellings(text));
}

function conditionOf({ minBytes = 0, maxBytes = Infinity, ...rule }: TransportRule): (sample: Sample) => boolean {
  const [isFrom, isTo, isIn] = [matcherOf(rule.from), matcherOf(rule.to), matcherOf(rule.folder)];
  return ({ from, to, folder, bytes, urgent = false }) =>
    bytes >= minBytes &&
    bytes <= maxBytes &&
    urgent === (rule.urgent ?? urgent) &&
    isFrom(from) &&
    isTo(to) &&
    isIn(folder);
}

/** Sends each recipient's mail through the transports of the first rule that matches. */
export class Classifier implements Transport {
  readonly #rules: { index: number; use: string[]; matches(sample: Sample): boolean }[];
  readonly #sendThrough: (name: string, mail: MailToSend) => Promise<SendResult>;

  constructor(rules: TransportRule[], sendThrough: (name: string, mail: MailToSend) => Promise<SendResult>) {
    this.#rules = rules.map((rule, index) => ({ index, use: listOf(rule.use), matches: conditionOf(rule) }));
    this.#sendThrough = sendThrough;
  }

  /** The transports of each rule. */
  get choices(): string[][] {
    return this.#rules.map(({ use }) => use);
  }

  ruleFor(sample: Sample): { index: number; use: string[] } {
    const rule = this.#rules.find((one) => one.matches(sample));
    if (!rule) throw new Error('a classifier has no rule for all other mail');
    return rule;
  }

  async send(mail: MailToSend): Promise<SendResult> {
    const { from, folder, urgent, raw } = mail;
    // Recipients who take the same transports share one message, whichever rules chose them. No name has a comma.
    const useFor = (to: string) => this.ruleFor({ from, to, folder, urgent, bytes: raw.length }).use;
    const groups = Map.groupBy(mail.to, (to) => useFor(to).join());
    const shares = await Promise.all([...groups].map(([use, to]) => this.#failOver(use.split(','), { ...mail, to })));
    return merge(mail.to, shares.flat());
  }

  async close(): Promise<void> {}

  /** Only a fault passes mail to the next transport. Otherwise it may have gone, or will go this way later. */
  async #failOver([name = '', ...others]: string[], mail: MailToSend): Promise<PartialResult[]> {
    const delivery = await this.#sendThrough(name, mail);
    const left = turnedAway(mail.to, delivery);
    if (left.length === 0 || others.length === 0) return [{ to: mail.to, delivery }];
    const later = await this.#failOver(others, { ...mail, to: left });
    if (!('fault' in delivery)) return [{ to: mail.to, delivery }, ...later];
    const next = merge(left, later);
    if (!('fault' in next)) return later;
    const fault = `${delivery.fault}; then "${next.transport}": ${next.fault}`;
    return [{ to: left, delivery: { ...delivery, fault } }];
  }
}

function turnedAway(to: string[], delivery: SendResult): string[] {
  if (!('recipients' in delivery)) return 'fault' in delivery ? to : [];
  return delivery.recipients.filter(({ untried }) => untried === 'fault').map(({ address }) => address);
}
