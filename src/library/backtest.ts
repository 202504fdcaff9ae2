import { open } from 'node:fs/promises';
import { accepted, addressParam } from '../api/params.ts';
import { backtestMbox as replayMbox } from '../authoring/backtest/backtest-mbox.ts';
import { readSettings } from '../cli/settings.ts';
import type { BacktestLine, UserSettings } from '../client/index.ts';
import { newFolder } from '../model/folder.ts';
import { checker } from '../model/schema.ts';
import { newUser, UserSchema } from '../model/user.ts';

const checkUser = checker(UserSchema);

export interface MboxBacktest {
  draft: unknown;
  /** The table to compare it with. */
  current: unknown;
  /** Whether senders count as verified. An archive cannot show it. */
  verified: boolean;
  /** The directory, by address. */
  people?: Record<string, UserSettings>;
}

/** Replays the mail in an mbox file through two tables, with no server. */
export async function* backtestMbox(path: string, backtest: MboxBacktest): AsyncGenerator<BacktestLine> {
  const { draft, current, verified, people = {} } = backtest;
  const users = Object.entries(people).map(([email, user]) =>
    newUser(addressParam(email), accepted(checkUser(user), `The user ${email}`)),
  );
  const site = { users, folder: { ...newFolder('mbox', {}), workflow: null }, limits: readSettings({}).limits };
  const tables = { draft: { source: draft, scripts: [] }, current: { source: current, scripts: [] } };
  const file = await open(path);
  try {
    yield* replayMbox({ file, verified, now: Date.now(), ...tables, ...site });
  } finally {
    await file.close();
  }
}
