import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';

/** Stands between a client and an IMAP server. A test changes `commands` or `answers`; what they empty is held back. */
export async function startProxy(target: number) {
  const sockets = new Set<Socket>();
  const proxy = {
    port: 0,
    said: '',
    connections: 0,
    isDown: false,
    commands: (chunk: string) => chunk,
    answers: (chunk: string) => chunk,
    cut: () => sockets.forEach((socket) => socket.destroy()),
    stop: () => (proxy.cut(), once(server.close(), 'close')),
  };
  const server = createServer({ noDelay: true }, (client) => {
    proxy.connections++;
    if (proxy.isDown) return void client.destroy();
    const upstream = connect({ port: target, host: '127.0.0.1', noDelay: true });
    for (const [from, to, change] of [
      [client, upstream, 'commands'],
      [upstream, client, 'answers'],
    ] as const) {
      sockets.add(from.setEncoding('latin1'));
      from.on('error', () => {}).on('close', () => to.end());
      from.on('data', (chunk: string) => {
        if (from === client) proxy.said += chunk;
        to.write(proxy[change](chunk), 'latin1');
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.port = (server.address() as AddressInfo).port;
  return proxy;
}

/** An OAuth2 provider that takes each refresh token once. A token is good for the user whom its scope names. */
export async function startProvider() {
  const state = { grants: [] as string[], refreshToken: 'refresh-0', users: new Map<string, string>() };
  function answer(path: string, form: Record<string, string>): [number, object] {
    if (path === '/introspect')
      return [200, { active: state.users.has(form.token), user: state.users.get(form.token) }];
    if (form.client_secret !== 'client-secret')
      return [401, { error: 'invalid_client', error_description: 'Wrong secret' }];
    const refreshes = form.grant_type === 'refresh_token';
    if (refreshes && form.refresh_token !== state.refreshToken) return [400, { error: 'invalid_grant' }];
    const serial = state.grants.push(form.grant_type);
    if (refreshes) state.refreshToken = `refresh-${serial}`;
    state.users.set(`access-${serial}`, form.scope);
    const renewal = refreshes && { refresh_token: state.refreshToken, id_token: 'of.another.issuer' };
    return [200, { access_token: `access-${serial}`, token_type: 'Bearer', expires_in: 3600, ...renewal }];
  }
  const server = createHttpServer(async (request, response) => {
    const [status, body] = answer(request.url!, Object.fromEntries(new URLSearchParams(await text(request))));
    response.writeHead(status, { 'content-type': 'application/json', connection: 'close' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { state, url, stop: () => once(server.close(), 'close') };
}
