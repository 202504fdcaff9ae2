// The work of the backtest command.
import { open, type FileHandle } from 'node:fs/promises';
import { Type } from 'typebox';
import { backtestMbox } from '../../authoring/backtest/mbox.ts';
import type {
  BacktestLine,
  ItemDifference,
  FinalState,
  OmittedItem,
  BacktestSummary,
} from '../../authoring/backtest/report.ts';
import type { UncheckedTable } from '../../authoring/backtest/run.ts';
import { differingFields } from '../../authoring/backtest/timeline.ts';
import { userOf } from '../../authoring/scenarios/people.ts';
import { checkTable } from '../../engine/check/check.ts';
import { newFolder, type FolderSettings } from '../../model/folder.ts';
import { own } from '../../model/json.ts';
import { DEFAULT_LIMITS } from '../../model/limits.ts';
import { messageOf, Refusal } from '../../model/problem.ts';
import { checker, describeFindings } from '../../model/schema.ts';
import type { SharedScript, TableSource } from '../../model/table.ts';
import { UserSchema, type User } from '../../model/user.ts';
import { ApiFailure, connect, isRefusal, path, type Api } from '../api.ts';
import type { ClientOptions } from '../command.ts';
import { readEnvironment } from '../environment.ts';
import { readText } from '../files.ts';
import { JsonDocument } from '../json-document.ts';
import { findingLine } from '../table-file.ts';
import { readDraftFile, readOperand } from '../table-operand.ts';
import { counted, Failure, print, warn } from '../terminal.ts';

const MAX_VALUE_WIDTH = 60;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? 'not set';
  return text.length > MAX_VALUE_WIDTH ? `${text.slice(0, MAX_VALUE_WIDTH)}…` : text;
}

function placeOf(ending: FinalState | null): string {
  if (ending === null) return 'not taken';
  if (ending.movedTo) return `moved to ${ending.movedTo}`;
  return ending.deleted ? 'deleted' : (ending.state ?? 'stored');
}

function changesOf({ was, would }: ItemDifference): string[] {
  const pairs = [['state', placeOf(was), placeOf(would)]];
  if (was && would) {
    pairs.push(['outcome', was.outcome ?? 'none', would.outcome ?? 'none']);
    for (const name of differingFields(was.fields, would.fields)) {
      pairs.push([`fields.${name}`, shown(own(was.fields, name)), shown(own(would.fields, name))]);
    }
  }
  return pairs.flatMap(([name, a, b], index) => (index < 2 && a === b ? [] : `${name}: ${a} → ${b}`));
}

function describeDifference(difference: ItemDifference): string[] {
  const { type, parting, misfits, doubt } = difference;
  const by = parting?.actor ? ` by ${parting.actor}` : '';
  return [
    ...(type === 'same' ? ['It would end the same.'] : changesOf(difference)),
    ...(parting ? [`They part at ${parting.at}, ${parting.event}${by}.`, `  ${parting.why}`] : []),
    ...misfits.map(({ at, from, choice, why }) => `"${choice}" from ${from} at ${at} would not count. ${why}`),
    ...(doubt ? [`Note: ${doubt}`] : []),
  ];
}

function describeSummary({
  items,
  same,
  different,
  failed,
  skipped,
  events,
  misfits,
  notReplayed,
}: BacktestSummary): string[] {
  if (items === 0) return ['There is nothing to replay. Of a folder, only the items that you may read are replayed.'];
  const rest = [`${same} the same`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean);
  return [
    `${counted(items, 'item')}, ${counted(events, 'event')}: ${different} would end differently, ${rest.join(', ')}.`,
    misfits && `${counted(misfits, 'old answer')} would not count.`,
    notReplayed &&
      `Not replayed: ${counted(notReplayed, 'refused, failed or ignored event')}, which the draft might take.`,
  ].filter((line) => typeof line === 'string');
}

function describeLine(line: ItemDifference | OmittedItem | BacktestSummary): string[] {
  if (line.type === 'summary') return describeSummary(line);
  const details = 'why' in line ? [`${line.type}: ${line.why}`] : describeDifference(line);
  return [`${line.item}  ${line.subject}`.trimEnd(), ...details.map((detail) => `  ${detail}`), ''];
}

interface MboxOptions {
  url?: string;
  folder?: string;
  senders?: 'verified' | 'unverified';
  against?: string;
  people?: string;
}

const checkPeople = checker(Type.Record(Type.String(), UserSchema));

async function peopleIn(file: string): Promise<User[]> {
  const { value, findings } = checkPeople(new JsonDocument(file, await readText(file)).value);
  if (findings) throw new Failure(`${file}: ${describeFindings(findings)}`);
  return Object.entries(value).map(([person, profile]) => userOf(person, profile));
}

async function peopleOn(api: Api): Promise<User[]> {
  try {
    const pages = await Array.fromAsync(api.pages<{ users: User[] }>('/users', { limit: '1000' }));
    return pages.flatMap(({ users }) => users);
  } catch (error) {
    if (!isRefusal(error, 'forbidden')) throw error;
    throw new Failure("Only an administrator may list the server's people. Give a directory with --people.");
  }
}

async function openMbox(name: string): Promise<FileHandle> {
  const file = await open(name).catch((error: unknown) => {
    throw new Failure(`Cannot read ${name}: ${messageOf(error)}.`);
  });
  if ((await file.stat()).isFile()) return file;
  await file.close();
  throw new Failure(`Cannot read ${name}: an mbox is read twice, so it must be a plain file.`);
}

/** The mail never leaves this machine. A server is asked only for a folder's settings, table, scripts and people. */
async function* mboxLines(name: string, draft: TableSource, options: MboxOptions): AsyncGenerator<BacktestLine> {
  const { url, senders, against, people } = options;
  if (!senders)
    throw new Failure('An mbox cannot show who really sent its mail. Give --senders verified or unverified.');
  if (!(options.folder ?? against)) throw new Failure('Say what to compare with: --folder NAME, or --against TABLE.');
  const api = options.folder ? await connect(await readEnvironment(), url) : undefined;
  const settings = (await api?.get<FolderSettings>(path`/folders/${options.folder ?? ''}`)) ?? newFolder('mbox', {});
  const scripts = (await api?.get<{ scripts: SharedScript[] }>('/scripts'))?.scripts ?? [];
  let current: UncheckedTable | null = null;
  if (against) {
    const { source, uses = scripts } = await readOperand(against, url);
    current = { source, scripts: uses };
  } else if (api && settings.workflow) {
    const { source, uses } = await api.get<{ source: unknown; uses: SharedScript[] }>(
      path`/workflows/${settings.workflow}`,
    );
    current = { source, scripts: uses };
  }
  if (!people && !api) warn(['Nobody is in the directory, so roles and managers are empty. --people fills it.']);
  const users = people ? await peopleIn(people) : api ? await peopleOn(api) : [];
  const file = await openMbox(name);
  try {
    const site = { folder: { ...settings, workflow: null }, users, limits: DEFAULT_LIMITS, now: Date.now() };
    yield* backtestMbox({
      file,
      draft: { source: draft, scripts },
      current,
      verified: senders === 'verified',
      ...site,
    });
  } finally {
    await file.close();
  }
}

export interface BacktestOptions extends ClientOptions, MboxOptions {
  mbox?: string;
  since?: string;
  until?: string;
  check?: boolean;
}

async function* linesOf(table: TableSource, options: BacktestOptions): AsyncGenerator<BacktestLine> {
  const { mbox, folder, since, until, senders, against, people } = options;
  if (mbox !== undefined) return yield* mboxLines(mbox, table, options);
  if (senders ?? against ?? people) throw new Failure('--senders, --against and --people go with --mbox.');
  if (folder === undefined) throw new Failure('Say what to replay: --folder NAME, or --mbox FILE.');
  const api = await connect(await readEnvironment(), options.url);
  yield* api.lines<BacktestLine>(path`/folders/${folder}/backtest`, { table, since, until });
}

/** Shows a line that is overwritten in place, on a terminal only. */
function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export async function backtest(draft: string, options: BacktestOptions): Promise<void> {
  const { source, place } = await readDraftFile(draft);
  const { errors } = checkTable(source);
  if (errors.length) throw new Failure(errors.map((one) => findingLine(place(one), 'error')));
  let summary: BacktestSummary | undefined;
  try {
    for await (const line of linesOf(source, options)) {
      showProgress(line.type === 'progress' ? `Replayed ${line.done} of ${line.of} items` : '');
      if (line.type !== 'progress') print(options.json ? [JSON.stringify(line)] : describeLine(line));
      if (line.type === 'summary') summary = line;
    }
  } catch (error) {
    throw error instanceof Refusal ? new ApiFailure(error.problem) : error;
  } finally {
    showProgress('');
  }
  if (!summary) throw new Failure('The backtest broke off, so the list is not complete.');
  if (options.check && summary.different + summary.failed > 0) process.exitCode = 1;
}
