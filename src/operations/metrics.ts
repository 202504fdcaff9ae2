import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { DUTIES } from '../model/node.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import { VERSION } from '../runtime/package.ts';
import type { Sinks } from '../sinks/sinks.ts';
import type { Writes } from '../store/commit.ts';
import { backlogs, openIncidentsByKind } from '../store/operations.ts';
import type { Db } from '../store/sql.ts';
import { liveNodes } from './presence.ts';

type Parts = { db: Db; clock: Clock; log: Log; sinks: Sinks };
type Sample = [labels: Record<string, string>, value: number];

const SECONDS = [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

/** Metrics for Prometheus. No label contains anything that a user chose, so the series are few and reveal no secret. */
export class Metrics {
  readonly #parts: Parts;
  readonly #own = new Registry();
  /** These metrics need the database. They are kept apart, so that the others are still served when it is down. */
  readonly #site = new Registry();
  readonly #events = this.#counter('events', 'Events decided here.', ['event', 'result']);
  readonly #commits = this.#counter('commits', 'Groups committed here.');
  readonly #arrivals = this.#counter('mail_received', 'Messages stored here, once for each folder.');
  readonly #deliveries = this.#counter('deliveries', 'Changes of status made here to outgoing mail.', ['status']);
  readonly #requests = new Histogram({
    name: 'buckslip_http_request_seconds',
    help: 'How long API requests took.',
    labelNames: ['route', 'status'],
    buckets: SECONDS,
    registers: [this.#own],
  });

  constructor(parts: Parts) {
    this.#parts = parts;
    const { db, clock, sinks } = parts;
    sinks.on('committed', (writes) => this.#count(writes));

    const own = (name: string, help: string, read: () => number) =>
      gauge(this.#own, name, help, [], async () => [[{}, read()]]);
    own('process_resident_memory_bytes', 'Memory of the whole process.', () => process.memoryUsage.rss());
    own('process_start_time_seconds', 'When the process began.', () => performance.timeOrigin / 1000);
    own('buckslip_waiting_events', 'Events that wait to commit here.', () => sinks.waiting);
    gauge(this.#own, 'buckslip_info', 'The release.', ['version'], async () => [[{ version: VERSION }, 1]]);

    const backlog = (key: 'due' | 'seconds') => async () =>
      (await backlogs(db, new Date(clock()))).map((one): Sample => [{ queue: one.queue }, one[key]]);
    gauge(this.#site, 'buckslip_backlog', 'Rows of the site that are due.', ['queue'], backlog('due'));
    gauge(this.#site, 'buckslip_backlog_seconds', 'How long the first has been due.', ['queue'], backlog('seconds'));
    gauge(this.#site, 'buckslip_open_incidents', 'Open incidents of the site.', ['kind'], async () =>
      (await openIncidentsByKind(db)).map(({ kind, count }) => [{ kind }, count]),
    );
    gauge(this.#site, 'buckslip_nodes', 'Running nodes with each duty.', ['duty'], async () => {
      const { nodes } = await liveNodes(parts);
      return DUTIES.map((duty) => [{ duty }, nodes.filter(({ duties }) => duties.includes(duty)).length]);
    });
  }

  countRequest(route: string, status: number, ms: number): void {
    this.#requests.observe({ route, status }, ms / 1000);
  }

  async text(): Promise<string> {
    const ofSite = await this.#site.metrics().catch((error: unknown) => {
      this.#parts.log.warn({ err: error }, "the site's metrics could not be read");
      return '';
    });
    return `${await this.#own.metrics()}\n${ofSite}`;
  }

  #counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name: `buckslip_${name}_total`, help, labelNames, registers: [this.#own] });
  }

  #count(writes: Writes): void {
    this.#commits.inc();
    this.#arrivals.inc(writes.rows('inboxRows').length);
    for (const { event, result } of writes.rows('auditEntries')) this.#events.inc({ event, result });
    for (const { status } of writes.rows('deliveries')) this.#deliveries.inc({ status });
  }
}

function gauge(registry: Registry, name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>) {
  return new Gauge({
    name,
    help,
    labelNames,
    registers: [registry],
    async collect() {
      const samples = await read();
      this.reset();
      for (const [labels, value] of samples) this.set(labels, value);
    },
  });
}
