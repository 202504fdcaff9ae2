import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freshEmbedded } from '../support/database.ts';
import { startService } from '../support/service.ts';
import { startSink } from '../support/smtp-sink.ts';
import type { Dice } from './dice.ts';
import { makeDisk } from './rig/disk.ts';
import { startLink } from './rig/link.ts';
import { IS_LONG_RUN, Node, times } from './rig/node.ts';
import { startPostgres } from './rig/postgres.ts';

export type World = Awaited<ReturnType<typeof startWorld>>;

/** Longer than a lease. */
export const LEASE_OVER_MS = 16_000;

const SET_BACK_MS = 600_000;

/** In the first, a repeated call or message can reach the other node. */
const DUTY_SPLITS = [
  ['api,mail-in,timers', 'api,mail-in,mail-out'],
  ['api,mail-in,mail-out,timers', 'mail-in,mail-out,timers'],
  ['api,mail-in', 'api,mail-out,timers'],
];

/** Nodes with their database and their mail relay, and the faults that can befall them. Each fault ends mended. */
export async function startWorld(kind: 'server' | 'embedded', dice: Dice, onEnd: (close: () => unknown) => void) {
  const [disk, sink] = [await makeDisk(), await startSink()];
  onEnd(() => Promise.all([disk.remove(), sink.stop()]));
  const depot = await startService();
  onEnd(depot.stop);
  const postgres = kind === 'server' ? await startPostgres(disk.folder) : undefined;
  const links = postgres ? await times(2, () => startLink(postgres.url)) : [];
  onEnd(() => Promise.all([postgres?.stop(), ...links.map((link) => link.close())]));

  const common = {
    BUCKSLIP_DATA: join(disk.folder, 'data'),
    BUCKSLIP_SMTP_URL: sink.url,
    BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1',
    BUCKSLIP_RETRY: Array(20).fill('1s').join(),
  };
  if (!postgres) {
    const { dataDir, remove } = await freshEmbedded();
    await cp(dataDir, common.BUCKSLIP_DATA, { recursive: true }).finally(remove);
  }
  const duties = IS_LONG_RUN ? dice.pick(DUTY_SPLITS) : DUTY_SPLITS[0];
  const nodes = postgres
    ? links.map(({ url }, index) => new Node({ ...common, DATABASE_URL: url, BUCKSLIP_DUTIES: duties[index] }))
    : [new Node(common)];
  onEnd(() => Promise.all(nodes.map((node) => node.stop())));
  await Promise.all(nodes.map((node) => node.start()));

  let aheadMs = 0;
  async function passTime(ms: number, awake = nodes): Promise<void> {
    aheadMs += ms;
    await Promise.all(awake.map((node) => node.setClockAhead(aheadMs)));
  }
  const aWhile = () => sleep(200 + dice.below(500));

  const faults: Record<string, () => Promise<unknown>> = {
    async 'a full disk'() {
      await disk.fill();
      await aWhile();
      await disk.free();
      if (postgres) return postgres.start();
      // The embedded database may stop its node, now or when that next writes.
      await nodes[0].stop();
      return nodes[0].start();
    },
  };
  // The short run tries these on the server only, since the embedded database takes seconds to start.
  if (postgres || IS_LONG_RUN) {
    faults['kill -9'] = async () => {
      const node = dice.pick(nodes);
      await node.stop();
      await node.start();
    };
    faults.SIGTERM = async () => {
      const node = dice.pick(nodes);
      expect(await node.stop('SIGTERM')).toBe(0);
      await node.start();
    };
    faults['a node that freezes for longer than its leases'] = async () => {
      const node = dice.pick(nodes);
      node.signal('SIGSTOP');
      await passTime(LEASE_OVER_MS, nodes.toSpliced(nodes.indexOf(node), 1));
      await aWhile();
      node.signal('SIGCONT');
      await passTime(0);
    };
    faults['a clock that is set back'] = async () => {
      await dice.pick(nodes).setClockAhead(aheadMs - SET_BACK_MS);
      await aWhile();
      await passTime(0);
    };
    faults['a relay that hangs up'] = async () => {
      const release = sink.stall('*');
      await aWhile();
      release('cut');
    };
  }
  if (postgres) {
    faults['a database restart'] = () => postgres.stop(dice.pick(['crash', 'shut down'])).then(postgres.start);
    faults['a cut at commit'] = async () => links.forEach((link) => link.cutAtCommit(1 + dice.below(3)));
    faults['cut connections'] = async () => {
      const link = dice.pick(links);
      link.cut();
      await aWhile().then(link.mend);
    };
  }
  if (postgres && IS_LONG_RUN) {
    faults['silent connections'] = async () => {
      const link = dice.pick(links);
      link.silence();
      await aWhile().then(link.mend);
    };
    faults['a power cut'] = async () => {
      await Promise.all([postgres.stop(), ...nodes.map((node) => node.stop())]);
      await postgres.start();
      await Promise.all(nodes.map((node) => node.start()));
    };
  }

  const withDuty = (duty: string) => nodes.filter(({ settings }) => settings.BUCKSLIP_DUTIES?.includes(duty) ?? true);
  const commitsCut = () => links.reduce((sum, link) => sum + link.commitsCut(), 0);
  const logs = () => [...nodes.map(({ log }) => log), postgres?.log() ?? ''];
  return { nodes, sink, depot, logs, commitsCut, faults, passTime, withDuty, now: () => Date.now() + aheadMs };
}
