import { clientCommand, withOwnServer, type ClientOptions } from '../client/command.ts';

const signIn = (options: ClientOptions) =>
  withOwnServer(options, async (api) => {
    const link = await api.post<{ url: string }>('/sign-in/server', {});
    return { value: link, lines: [link.url] };
  });

export const signInCommand = () =>
  clientCommand('sign-in')
    .description("print a link that signs the administrator in to the console, on the server's machine")
    .action(signIn);
