import type { Programs } from '../documents/converters.ts';
import { NOT_CONFINED } from '../documents/office.ts';
import { NO_TESSERACT, PHOTOS_BLOCKED } from '../documents/tesseract.ts';
import type { Sources } from '../mail/mailboxes/sources.ts';
import type { Transports } from '../mail/out/transports/transports.ts';
import { SOURCE } from '../model/source.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Registry } from '../sinks/registry.ts';
import { statusOfSources } from '../store/inbox/sources.ts';
import { backlogs, databaseFacts, openIncidentsByKind } from '../store/operations.ts';
import { reindexProgress } from '../store/search/indexing.ts';
import type { Db } from '../store/sql.ts';
import { fault, ok, warning, type Diagnosis } from './diagnosis.ts';
import { liveNodes } from './presence.ts';

interface DoctorParts extends Programs {
  db: Db;
  clock: Clock;
  registry: Registry;
  transports: Pick<Transports, 'probe'>;
  sources: Pick<Sources, 'test'>;
}

/** Leases last 15 s and are renewed every 5, so clocks that differ by much more could end one too early. */
const MAX_SKEW_MS = 3000;
const MAX_WAIT_SECONDS = 60;
const SOURCES_AT_ONCE = 10;

async function database({ db, clock }: DoctorParts): Promise<Diagnosis[]> {
  const { version, fsync, now } = await databaseFacts(db);
  const skewMs = Math.abs(clock() - now.getTime());
  const skew = `This node and the database differ by ${Math.round(skewMs / 1000)} s. Nodes must agree: run NTP.`;
  return [
    fsync
      ? ok('database', `PostgreSQL ${version}, which flushes each commit.`)
      : fault('database', 'It runs with fsync off, so a power cut can lose or corrupt data. Switch that on.'),
    ...(skewMs > MAX_SKEW_MS ? [warning('clock', skew)] : []),
  ];
}

async function work(parts: DoctorParts): Promise<Diagnosis[]> {
  const { nodes, unattended } = await liveNodes(parts);
  const late = (await backlogs(parts.db, new Date(parts.clock()))).filter(({ seconds }) => seconds > MAX_WAIT_SECONDS);
  const incidents = (await openIncidentsByKind(parts.db)).map(({ kind, count }) => `${count} of kind ${kind}`);
  return [
    unattended.length > 0
      ? fault('nodes', `No running node has the duty ${unattended.join(' or ')}. See BUCKSLIP_DUTIES.`)
      : ok('nodes', `${nodes.length} running, with every duty covered.`),
    ...late.map(({ queue, due, seconds }) => warning(queue, `${due} due, the first for ${Math.round(seconds)} s.`)),
    incidents.length > 0 ? warning('incidents', `Open: ${incidents.join(', ')}.`) : ok('incidents', 'None is open.'),
  ];
}

async function transports(parts: DoctorParts): Promise<Diagnosis[]> {
  return (await parts.transports.probe()).map(({ transport, fault: reason }) =>
    reason ? fault(`transport ${transport}`, reason) : ok(`transport ${transport}`, 'It is ready to take mail.'),
  );
}

/** A source that is connected and working is not signed in to again, since mail hosts limit connections. */
async function sources(parts: DoctorParts): Promise<Diagnosis[]> {
  const enabled = [...parts.registry.configured(SOURCE)].filter(([, settings]) => settings.enabled !== false);
  const names = enabled.map(([name]) => name);
  const statuses = await statusOfSources(parts.db, names, new Date(parts.clock()));
  const [waiting, found] = [enabled.entries(), [] as Diagnosis[]];
  async function testQueued(): Promise<void> {
    for (const [index, [name, settings]] of waiting) {
      const { connected, failures } = statuses.get(name) ?? {};
      const error = connected && failures === 0 ? null : (await parts.sources.test(settings)).error;
      found[index] = error ? fault(`source ${name}`, error) : ok(`source ${name}`, 'Its mailbox opens.');
    }
  }
  await Promise.all(Array.from({ length: SOURCES_AT_ONCE }, testQueued));
  return found;
}

async function libreOffice({ office }: DoctorParts): Promise<Diagnosis[]> {
  const subject = 'LibreOffice';
  if (!(await office.isInstalled())) return [ok(subject, 'Not installed, so nothing is converted to PDF.')];
  if (await office.isConfined()) return [ok(subject, 'It runs with no network and none of your files.')];
  const accepted = 'It runs unconfined, so a document can show a picture from this disk.';
  return [warning(subject, (await office.isBlocked()) ? NOT_CONFINED : accepted)];
}

async function scans({ tesseract }: DoctorParts): Promise<Diagnosis[]> {
  const subject = 'Tesseract';
  if (!(await tesseract.isInstalled())) return [warning(subject, NO_TESSERACT)];
  if (await tesseract.isConfined()) return [ok(subject, 'It runs with no network and none of your files.')];
  return [warning(subject, (await tesseract.isBlocked()) ? PHOTOS_BLOCKED : 'It runs unconfined.')];
}

async function search({ db }: DoctorParts): Promise<Diagnosis[]> {
  const reindex = await reindexProgress(db);
  const detail = `${reindex?.done} of ${reindex?.total} items have been indexed again. Search works meanwhile.`;
  return reindex ? [ok('reindex', detail)] : [];
}

/** Examines a running site from one of its nodes. It changes nothing, and sends no mail. */
export const examineSite = async (parts: DoctorParts): Promise<Diagnosis[]> =>
  (
    await Promise.all([database, work, transports, sources, libreOffice, scans, search].map((check) => check(parts)))
  ).flat();
