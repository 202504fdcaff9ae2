// Random tables and events against real processes, with a fault in every round. After each, all is compared with a model.
// SEED fixes the tables, the events and the faults, but not the instant at which a fault lands. ROUNDS is the length.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dice } from './dice.ts';
import { checkRecords, comeToRest, compareItems, compareMail } from './inspect.ts';
import { compareOrders, setUpOrders } from './orders.ts';
import { IS_LONG_RUN, times } from './rig/node.ts';
import { describeWithPostgres } from './rig/postgres.ts';
import { ARCHIVE, CLERK, PEOPLE, randomPlan, tableOf } from './tables.ts';
import { Users, type File } from './users.ts';
import { startWorld, type World } from './world.ts';

const SEED = process.env.SEED ?? (IS_LONG_RUN ? randomUUID().slice(0, 8) : '1');
const ROUNDS = Number(process.env.ROUNDS ?? (IS_LONG_RUN ? 100 : 0));
const TIMEOUT_MS = 300_000 + ROUNDS * 60_000;
const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const [NEW_EACH_ROUND, AT_WORK, ROUNDS_A_DAY] = [4, 16, 3];

const closers: (() => unknown)[] = [];
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
});

async function setUp(world: World, dice: Dice) {
  const [node] = world.nodes;
  const tokens = await times(PEOPLE.length + 1, async (index) => {
    const email = PEOPLE[index] ?? CLERK;
    await node.ok('PUT', `/api/users/${email}`, {});
    return [email, (await node.ok('POST', `/api/users/${email}/tokens`)).token];
  });
  const plans = Array.from({ length: IS_LONG_RUN ? 12 : 4 }, () => randomPlan(dice));
  await node.folder('archive', ARCHIVE);
  await setUpOrders(node, world.depot);
  for (const [index, plan] of plans.entries()) await node.folder(`table${index}`, tableOf(plan));
  return { plans, users: new Users(world, Object.fromEntries(tokens)) };
}

async function play(world: World, dice: Dice, story: string[]) {
  const { plans, users } = await setUp(world, dice);
  const [files, firstDay]: [File[], number] = [[], world.now()];
  const open = (count: number, first = files.length) =>
    times(count, (index) => {
      const [key, table] = [`case-${first + index}`, dice.below(plans.length)];
      return users.open(key, `table${table}`, plans[table], new Dice(`${SEED} ${key}`));
    }).then((opened) => files.push(...opened));

  const orders: string[] = [];
  /** They are spread out, so that the fault finds some of them calling and some joining. */
  async function placeOrders(): Promise<void> {
    for (let left = NEW_EACH_ROUND; left > 0; left--)
      await users.order(orders[orders.push(`order-${orders.length}`) - 1]);
  }

  async function compare(): Promise<void> {
    await comeToRest(world);
    await compareItems(world, files);
    compareMail(world, files);
    await compareOrders(world.nodes[0], world.depot, orders);
  }

  /** The fault comes with some acknowledgement, or just after the last, while mail is still being read and sent. */
  async function work(fault: () => Promise<unknown>): Promise<void> {
    // The cap on responses to one person is by the hour.
    await world.passTime(HOUR_MS);
    let left = dice.below(2 * AT_WORK);
    const moment = new Promise<void>((strike) => (users.onAcknowledged = () => left-- === 0 && strike()));
    const busy = files.filter(({ model }) => !model.isGone).slice(-AT_WORK);
    const working = Promise.all([...busy.map((file) => users.workOn(file)), open(NEW_EACH_ROUND), placeOrders()]);
    await Promise.all([working, Promise.race([moment, working]).then(fault)]);
  }

  async function passDays(fault: () => Promise<unknown>): Promise<void> {
    users.today += 1 + dice.below(3);
    for (const { model } of files) model.wake(users.today);
    await world.passTime(firstDay + users.today * DAY_MS - world.now());
    await sleep(dice.below(350)).then(fault);
  }

  await open(AT_WORK).then(compare);
  const names = Object.keys(world.faults);
  for (let round = 0, deck: string[] = []; round < (ROUNDS || names.length); round++) {
    if (deck.length === 0) deck = dice.shuffled(names);
    const [name, act] = [deck.pop(), round % (ROUNDS_A_DAY + 1) === 2 ? passDays : work];
    story.push(`round ${round}: ${act.name}, with ${name}`);
    if (IS_LONG_RUN) process.stderr.write(`${story.at(-1)}\n`);
    await act(world.faults[name]).then(compare);
  }
  await checkRecords(world);

  const words = files.flatMap(({ model }) => model.log);
  const approvals = words.filter((word) => word === 'Approved').length;
  const [mail, commitsCut] = [world.sink.messages.length, world.commitsCut()];
  const counts = { items: files.length, events: words.length, approvals, repeats: users.repeats, commitsCut, mail };
  if (IS_LONG_RUN) console.info(`SEED=${SEED}`, counts);
  return counts;
}

async function run(kind: 'server' | 'embedded') {
  const [dice, story] = [new Dice(`${SEED} ${kind}`), []];
  const world = await startWorld(kind, dice, (close) => closers.push(close));
  return play(world, dice, story).catch((error) => {
    const again = IS_LONG_RUN ? `SEED=${SEED} ROUNDS=${ROUNDS} npm run faults` : `SEED=${SEED} npm test -- test/faults`;
    const logs = world.logs().map((log) => log.slice(-3000));
    throw new Error([error.message, `To repeat it: ${again}`, ...story.slice(-3), ...logs].join('\n'));
  });
}

describeWithPostgres('two nodes on a PostgreSQL server', () => {
  test(
    `agree with the model, whatever befalls them (seed ${SEED})`,
    async () => {
      const { approvals, commitsCut } = await run('server');
      // Otherwise the run proves little. The link knows a commit by the name of its statement.
      expect([approvals, commitsCut]).not.toContain(0);
    },
    TIMEOUT_MS,
  );
});

test(
  `a node on the embedded database agrees with the model (seed ${SEED})`,
  async () => {
    expect((await run('embedded')).events).toBeGreaterThan(AT_WORK);
  },
  TIMEOUT_MS,
);
