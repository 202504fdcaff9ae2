import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ParsedMail } from 'mailparser';
import { Dice } from './dice.ts';
import { Case, type Choice, type Plan } from './model.ts';
import { DOMAIN, RELAY, times, type Node } from './rig/node.ts';
import { CLERK, MOVES, PEOPLE } from './tables.ts';
import type { World } from './world.ts';

/** A request mail that has arrived. Once it has been seen in other hands, replies to it no longer count. */
export interface Ticket {
  person: string;
  request: Case['request'];
  mail: ParsedMail;
  isBlocked?: boolean;
}

/** A case, and what its people know of it. */
export interface File {
  model: Case;
  dice: Dice;
  id?: string;
  tickets: Ticket[];
}

const PATIENCE_MS = 90_000;
const WORDS = { approve: 'Approved, thanks.', reject: 'Rejected.' };

function message(from: string, to: string, subject: string, text: string, { dmarc = 'pass', more = [] } = {}) {
  const verdict = `Authentication-Results: ${RELAY}; dmarc=${dmarc} header.from=example.com`;
  const head = [`From: ${from}`, `To: ${to}`, `Subject: ${subject}`, `Message-ID: <${randomUUID()}@example.com>`];
  return [verdict, ...head, ...more, '', text, ''].join('\r\n');
}

/** People and programs that do each thing to the model and to the site, and repeat it until it is acknowledged. */
export class Users {
  readonly #world: World;
  readonly #tokens: Record<string, string>;
  /** Its throws depend on timing, so they are kept apart from those that decide what is done. */
  readonly #balancer = new Dice('balancer');
  today = 0;
  repeats = 0;
  onAcknowledged = () => {};

  constructor(world: World, tokens: Record<string, string>) {
    [this.#world, this.#tokens] = [world, tokens];
  }

  async open(key: string, folder: string, plan: Plan, dice: Dice): Promise<File> {
    const file: File = { model: new Case(key, folder, plan, this.today), dice, tickets: [] };
    // It takes room on the disk. Some are large enough to be stored in pieces, ahead of their commit.
    const text = randomBytes(dice.oneIn(30) ? 900_000 : 9000)
      .toString('base64')
      .replace(/.{76}/g, '$&\r\n');
    const address = `${folder}@${DOMAIN}`;
    if (dice.oneIn(3)) await this.#mail(dice, CLERK, address, message(CLERK, address, key, text));
    else await this.#write(dice, 201, CLERK, 'POST', `/api/folders/${folder}/items`, { subject: key, text });
    return file;
  }

  order(subject: string): Promise<void> {
    return this.#write(new Dice(subject), 201, CLERK, 'POST', '/api/folders/orders/items', { subject });
  }

  /** Mail comes last, since nothing says whether it or a later call would take effect first. */
  async workOn(file: File): Promise<void> {
    const { model, dice } = file;
    for (let left = dice.below(3); left > 0; left--) await dice.pick(this.#calls(file))();
    if (dice.oneIn(12)) await this.#remove(file);
    const live = file.tickets.filter(({ request }) => request === model.request);
    const ticket = dice.pick(live.length > 0 && !dice.oneIn(5) ? live : file.tickets);
    if (ticket) await this.#reply(file, ticket);
  }

  #calls({ model, dice, id }: File): (() => Promise<unknown>)[] {
    const post = (status: number, by: string, what: string, body: object) =>
      this.#write(dice, status, by, 'POST', `/api/items/${id}/${what}`, body);
    const move = (name = dice.pick(MOVES)) =>
      post(model.move(name, this.today) ? 200 : 409, CLERK, 'transitions', { name });
    const stamps = () =>
      times(1 + dice.below(4), () => (model.stamp(), post(200, CLERK, 'transitions', { name: 'Stamp' })));
    const edit = () => {
      model.edit(`terms-${model.log.length}-new`);
      return this.#write(dice, 200, CLERK, 'PATCH', `/api/items/${id}`, { fields: { terms: model.terms } });
    };
    const answer = async () => {
      const [person, choice] = [dice.pick(model.pending), this.#choice(dice)];
      const { request } = (await this.#call(CLERK, 'GET', `/api/items/${id}`)).body;
      model.answer(person, choice, this.today);
      await post(200, person, 'answers', { choice, request: request?.id });
    };
    return [move, stamps, stamps, edit, ...(model.request ? [answer, answer] : [move])];
  }

  async #remove({ model, dice, id }: File): Promise<void> {
    const how = dice.pick(['moved', 'deleted'] as const);
    model.leave(how);
    if (how === 'deleted') await this.#write(dice, 204, CLERK, 'DELETE', `/api/items/${id}`);
    else await this.#write(dice, 200, CLERK, 'POST', `/api/items/${id}/transitions`, { name: 'File' });
  }

  #choice(dice: Dice): Choice {
    return dice.oneIn(4) ? 'reject' : 'approve';
  }

  async #reply({ model, dice }: File, ticket: Ticket): Promise<void> {
    const { person, mail } = ticket;
    const kind = dice.oneIn(2) ? 'plain' : dice.pick(['plain', 'automatic', 'forged', 'conditional', 'from another']);
    const choice = kind === 'plain' ? this.#choice(dice) : 'approve';
    const from = kind === 'from another' ? dice.pick(PEOPLE.filter((one) => one !== person)) : person;
    const text = kind === 'conditional' ? 'Approved if legal agrees.' : WORDS[choice];
    const more = [`In-Reply-To: ${mail.messageId}`, ...(kind === 'automatic' ? ['Auto-Submitted: auto-replied'] : [])];
    if (kind === 'plain' && !ticket.isBlocked && ticket.request === model.request)
      model.answer(from, choice, this.today);
    ticket.isBlocked ||= from !== person;
    const [to, dmarc] = [mail.replyTo.value[0].address, kind === 'forged' ? 'fail' : 'pass'];
    await this.#mail(dice, from, to, message(from, to, `Re: ${mail.subject}`, text, { dmarc, more }));
  }

  /** Now and then it is sent twice at once, as by a client that lost patience. */
  async #write(dice: Dice, status: number, by: string, method: string, path: string, body?: object): Promise<void> {
    const key = { 'idempotency-key': randomUUID() };
    const answers = await times(dice.oneIn(4) ? 2 : 1, () => this.#call(by, method, path, body, key));
    for (const answer of answers) {
      if (answer.status !== status) throw new Error(`${method} ${path} must give ${status}, and gave ${answer.text}`);
      expect(answer.body).toEqual(answers[0].body);
    }
  }

  #call(by: string, method: string, path: string, body?: object, headers = {}) {
    return this.#insist('api', async (node) => {
      const authorization = `Bearer ${this.#tokens[by]}`;
      const answer = await node.call(method, path, body, { authorization, ...headers }).catch(() => undefined);
      return answer?.status === 503 || answer?.status === 429 ? undefined : answer;
    });
  }

  async #mail(dice: Dice, from: string, to: string, raw: string): Promise<void> {
    const deliver = async (node: Node) => {
      const code = await node.deliver(from, to, raw);
      if (code >= 500) throw new Error(`Mail to ${to} was bounced with ${code}.`);
      return code === 250;
    };
    await times(dice.oneIn(4) ? 2 : 1, () => this.#insist('mail-in', deliver));
  }

  async #insist<T>(duty: string, attempt: (node: Node) => Promise<T>): Promise<T> {
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; this.repeats++, await sleep(150)) {
      const result = await attempt(this.#balancer.pick(this.#world.withDuty(duty)));
      if (result) return (this.onAcknowledged(), result);
    }
    throw new Error(`No node with the duty "${duty}" has recovered.`);
  }
}
