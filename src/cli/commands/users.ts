import { randomBytes } from 'node:crypto';
import { Command, Option } from 'commander';
import type { User } from '../../model/user.ts';
import { path } from '../api.ts';
import { clientCommand, withApi, withOwnServer, type ClientOptions } from '../command.ts';
import { readBytes } from '../files.ts';

const signIn = (options: ClientOptions) =>
  withOwnServer(options, async (api) => {
    const link = await api.post<{ url: string }>('/sign-in/server', {});
    return { value: link, lines: [link.url] };
  });

export const signInCommand = () =>
  clientCommand('sign-in')
    .description("print a link that signs the administrator in to the console, on the server's machine")
    .action(signIn);

interface TokenOptions extends ClientOptions {
  name?: string;
  expires?: string;
}

const token = (email: string, { name, expires: expiresAt, ...options }: TokenOptions) =>
  withApi(options, async (api) => {
    const issued = await api.post<{ token: string }>(path`/users/${email}/tokens`, { name, expiresAt });
    return { value: issued, lines: [issued.token] };
  });

export const tokenCommand = () =>
  clientCommand('token')
    .description('issue an API token for a user, as an administrator')
    .argument('<email>', "the user's address")
    .option('--name <text>', 'what it is for')
    .option('--expires <date>', 'when it ends (ISO 8601)')
    .action(token);

interface UserImportOptions extends ClientOptions {
  dryRun?: boolean;
  dates?: string;
}

interface ImportReport {
  created: User[];
  updated: User[];
  unchanged: number;
  warnings: string[];
}

function userLine(verb: string, { email, name, roles, manager, aliases, delegate, properties, active }: User): string {
  const facts = [
    name,
    roles.length && `roles ${roles.join(', ')}`,
    manager && `manager ${manager}`,
    aliases.length && `aliases ${aliases.join(', ')}`,
    delegate && `delegate ${delegate.to} from ${delegate.from ?? 'now'} until ${delegate.until ?? 'further notice'}`,
    Object.keys(properties).length && JSON.stringify(properties),
    !active && 'deactivated',
  ];
  return [`${verb} ${email}`, ...facts].filter(Boolean).join('; ');
}

const importUsers = (file: string, { dryRun, dates, ...options }: UserImportOptions) =>
  withApi(options, async (api) => {
    const base64 = (await readBytes(file)).toString('base64');
    const report = await api.post<ImportReport>('/users/import', { base64, dryRun, dates });
    const { created, updated, unchanged, warnings } = report;
    const counts = `${created.length} added, ${updated.length} changed, ${unchanged} unchanged.`;
    const lines = [
      ...(dryRun
        ? [...created.map((one) => userLine('add', one)), ...updated.map((one) => userLine('change', one))]
        : []),
      ...warnings,
      dryRun ? `Nothing was stored. There would be ${counts}` : counts,
    ];
    return { value: report, lines };
  });

const setPassword = (email: string, options: ClientOptions) =>
  withApi(options, async (api) => {
    const password = randomBytes(15).toString('base64url');
    const set = await api.put<object>(path`/users/${email}/password`, { password });
    return { value: { ...set, password }, lines: [password] };
  });

const recover = (email: string | undefined, options: ClientOptions) =>
  withOwnServer(options, async (api) => {
    const account = await api.post<{ email: string; password: string }>('/recovery', { email });
    const lines = [
      `${account.email} is an active administrator. Its earlier sessions and tokens have ended.`,
      `Password: ${account.password}`,
    ];
    return { value: account, lines };
  });

export const usersCommand = () =>
  new Command('users')
    .description('import users, set a password, or recover the admin account')
    .addCommand(
      clientCommand('import')
        .description('add and change users from a CSV or XLSX file, all or none')
        .argument('<file>', 'a table with a column "email", or an export of Google or Microsoft')
        .option('--dry-run', 'show what would change, and store nothing')
        .addOption(new Option('--dates <order>', 'how to read a date such as 01/02/2027').choices(['dmy', 'mdy']))
        .action(importUsers),
    )
    .addCommand(
      clientCommand('password')
        .description('give a user a new random password, as an administrator')
        .argument('<email>', "the user's address")
        .action(setPassword),
    )
    .addCommand(
      clientCommand('recover')
        .description("restore an administrator's account, on the server's machine")
        .argument('[email]', 'default: BUCKSLIP_ADMIN_EMAIL')
        .action(recover),
    );
