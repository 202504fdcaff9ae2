// Builders for small messages. All wording in these tests is made up and model-labelled.

export type Fields = Record<string, string | string[] | undefined>;

export function entity(fields: Fields, body = ''): string {
  const lines = Object.entries(fields).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => `${name}: ${value}\r\n`),
  );
  return `${lines.join('')}\r\n${body}`;
}

export const leaf = (type: string, body: string, fields: Fields = {}) =>
  entity({ 'Content-Type': type, ...fields }, body);
export const plain = (body: string, fields?: Fields) => leaf('text/plain; charset=utf-8', body, fields);
export const html = (body: string, fields?: Fields) => leaf('text/html; charset=utf-8', body, fields);

export function multipart(subtype: string, parts: string[], fields: Fields = {}): string {
  const boundary = `edge-${parts.join('').length}-${parts.length}-`;
  const body = `${parts.map((part) => `--${boundary}\r\n${part}\r\n`).join('')}--${boundary}--\r\n`;
  return leaf(`multipart/${subtype}; boundary="${boundary}"`, body, fields);
}

/** A message from Ann, with `content` as its body and content fields. */
export function mail(fields: Fields = {}, content = plain('Approved\r\n')): Buffer {
  const defaults = {
    From: 'Ann Lee <ann@example.com>',
    To: 'leave@flow.example.com',
    Subject: 'Re: Leave in May',
    'Message-ID': '<one@example.com>',
  };
  return Buffer.from(entity({ ...defaults, ...fields }).slice(0, -2) + content);
}
