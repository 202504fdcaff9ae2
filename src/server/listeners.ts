import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { createHttpServer } from '../api/http-server.ts';
import { createListener, type ListenerDeps } from '../mail/in/listener.ts';
import { messageOf, StartError } from '../model/problem.ts';
import { readCertificate, renewal } from '../operations/certificate.ts';
import { httpUrl } from './addresses.ts';
import type { ServerSettings } from './settings.ts';

const REASONS: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'that is no address of this machine',
};

/** Gives the port, which the system picks if it was 0. `prefix` begins the names of the settings to blame. */
async function listen(server: Server, { host, port }: { host: string; port: number }, prefix: string) {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new StartError(`Cannot listen on ${host}:${port}: ${reason}. Set ${prefix}PORT or ${prefix}HOST.`);
  }
  return (server.address() as AddressInfo).port;
}

/** If `opensPort` is false it does not listen, and serves only the program that hosts it. */
export async function startHttp({ http: settings }: ServerSettings, opensPort: boolean) {
  const { tls, host } = settings;
  const pems = tls && (await readCertificate(tls));
  const http = createHttpServer(pems);
  const port = opensPort ? await listen(http.server, settings, 'BUCKSLIP_') : undefined;
  const url = httpUrl(host, port ?? settings.port).replace('http', pems ? 'https' : 'http');
  return { ...http, port, url, renew: tls && pems && renewal(tls, pems, http.useCertificate) };
}

export async function startSmtp(parts: ListenerDeps, settings: ServerSettings) {
  const { smtpProxies, limits } = settings;
  const { tls } = settings.smtp;
  const pems = tls && (await readCertificate(tls));
  const smtp = createListener(parts, limits.messageBytes, {
    ...(pems && { ...pems, minVersion: 'TLSv1.2', disabledCommands: ['AUTH'] }),
    // smtp-server takes the addresses to trust, which its types do not say.
    useProxy: smtpProxies as boolean | undefined,
  });
  return {
    port: await listen(smtp.server, settings.smtp, 'BUCKSLIP_SMTP_'),
    renew: tls && pems && renewal(tls, pems, (renewed) => smtp.updateSecureContext(renewed)),
    close: () => new Promise<void>((resolve) => smtp.close(resolve)),
  };
}
