import { createHmac, randomBytes } from 'node:crypto';

// Standard Webhooks 1.0.0, "Signature scheme" and "Webhook headers".

const PREFIX = 'whsec_';

const keyOf = (secret: string) => Buffer.from(secret.slice(PREFIX.length), 'base64');
const secretOf = (key: Buffer) => PREFIX + key.toString('base64');

export const newSecret = (): string => secretOf(randomBytes(32));

export function isSecret(text: string): boolean {
  const key = keyOf(text);
  return key.length >= 24 && key.length <= 64 && secretOf(key) === text;
}

export function signedHeaders(secrets: string[], id: string, now: number, body: string): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const sign = (secret: string) =>
    `v1,${createHmac('sha256', keyOf(secret)).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': secrets.map(sign).join(' ') };
}
