import { path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';

interface Options extends ClientOptions {
  name?: string;
  expires?: string;
}

const token = (email: string, { name, expires: expiresAt, ...options }: Options) =>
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
