// Makes a winmail.dat, laid out as MS-OXTNEF says.

const uint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);

function attribute(level: 1 | 2, id: number, data: Buffer): Buffer {
  const checksum = uint32(data.reduce((sum, byte) => sum + byte, 0)).subarray(0, 2);
  return Buffer.concat([Buffer.of(level), uint32(id), uint32(data.length), data, checksum]);
}

const sized = (value: Buffer) => Buffer.concat([uint32(value.length), value, Buffer.alloc(-value.length & 3)]);

/** By whole tag, such as 0x3707001f. The list opens with a named property, which a reader has to step over. */
function properties(values: Record<number, Buffer>): Buffer {
  const named = [uint32(0x80010040), Buffer.alloc(16), uint32(1), sized(Buffer.from('odd\0\0\0')), Buffer.alloc(8)];
  const given = Object.entries(values).flatMap(([tag, value]) => [uint32(Number(tag)), uint32(1), sized(value)]);
  return Buffer.concat([uint32(Object.keys(values).length + 1), ...named, ...given]);
}

interface Winmail {
  codePage?: number;
  body?: Buffer | string;
  /** In the wrapping of MS-OXRTFCP. */
  rtf?: Buffer;
  files?: Record<string, Buffer | string>;
  messages?: Record<string, Buffer>;
}

export function winmail({ codePage = 1252, body, rtf, files = {}, messages = {} }: Winmail): Buffer {
  const start = attribute(2, 0x69002, Buffer.alloc(14));
  const unicode = (text: string) => Buffer.from(`${text}\0`, 'utf16le');
  return Buffer.concat([
    Buffer.from('789f3e220100', 'hex'),
    attribute(1, 0x69007, Buffer.concat([uint32(codePage), uint32(0)])),
    ...(body ? [attribute(1, 0x2800c, Buffer.concat([Buffer.from(body), Buffer.of(0)]))] : []),
    attribute(1, 0x69003, properties(rtf ? { 0x10090102: rtf } : {})),
    ...Object.entries(files).flatMap(([name, content]) => [
      start,
      attribute(2, 0x18010, Buffer.from('SHORT~1\0')),
      attribute(2, 0x6800f, Buffer.from(content)),
      attribute(2, 0x69005, properties({ 0x3707001f: unicode(name) })),
    ]),
    ...Object.entries(messages).flatMap(([name, inner]) => [
      start,
      attribute(
        2,
        0x69005,
        properties({ 0x3001001f: unicode(name), 0x3701000d: Buffer.concat([Buffer.alloc(16), inner]) }),
      ),
    ]),
  ]);
}
