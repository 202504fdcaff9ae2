import { open, type FileHandle } from 'node:fs/promises';
import { Type } from 'typebox';
import { backtestMbox } from '../../../authoring/backtest/mbox.ts';
import type { Unchecked } from '../../../authoring/backtest/run.ts';
import type { BacktestLine } from '../../../authoring/backtest/report.ts';
import { userOf } from '../../../authoring/scenarios/people.ts';
import { newFolder, type FolderSettings } from '../../../model/folder.ts';
import { DEFAULT_LIMITS } from '../../../model/limits.ts';
import { messageOf } from '../../../model/problem.ts';
import { checker, describeFindings } from '../../../model/schema.ts';
import type { SharedScript, TableSource } from '../../../model/table.ts';
import { UserSchema, type User } from '../../../model/user.ts';
import { isRefusal, path, type Api } from '../../client/api.ts';
import { connect } from '../../client/connect.ts';
import { readEnvironment } from '../../client/environment.ts';
import { Failure } from '../../client/failure.ts';
import { readText } from '../../client/files.ts';
import { JsonDocument } from '../../client/json-document.ts';
import { warn } from '../../client/terminal.ts';
import { readOperand } from './table-operand.ts';

export interface MboxOptions {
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
  const users: User[] = [];
  try {
    for (let cursor: string | undefined; ;) {
      const page = await api.get<{ users: User[]; next: string | null }>('/users', { limit: '1000', cursor });
      users.push(...page.users);
      if (page.next === null) return users;
      cursor = page.next;
    }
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
export async function* mboxLines(name: string, draft: TableSource, options: MboxOptions): AsyncGenerator<BacktestLine> {
  const { url, senders, against, people } = options;
  if (!senders)
    throw new Failure('An mbox cannot show who really sent its mail. Give --senders verified or unverified.');
  if (!(options.folder ?? against)) throw new Failure('Say what to compare with: --folder NAME, or --against TABLE.');
  const api = options.folder ? await connect(await readEnvironment(), url) : undefined;
  const settings = (await api?.get<FolderSettings>(path`/folders/${options.folder ?? ''}`)) ?? newFolder('mbox', {});
  const scripts = (await api?.get<{ scripts: SharedScript[] }>('/scripts'))?.scripts ?? [];
  let current: Unchecked | null = null;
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
