export interface Picture {
  type: string;
  width: number;
  height: number;
}

/** The width of the page's text, in CSS pixels, and a height that fits below the headers. */
export const ROOM = { width: 640, height: 860 };

/** ITU-T T.81 §B.2.2: the size is in the first start-of-frame segment. */
function jpegSize(bytes: Buffer): Omit<Picture, 'type'> | undefined {
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const marker = bytes.readUInt8(at + 1);
    const isFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) return { height: bytes.readUInt16BE(at + 5), width: bytes.readUInt16BE(at + 7) };
  }
  return undefined;
}

/** By its bytes, whatever it is called. SVG is left out, since it can link to files. */
export function pictureOf(bytes: Buffer): Picture | undefined {
  if (bytes.length < 24) return undefined;
  const start = bytes.toString('latin1', 0, 8);
  if (start === '\x89PNG\r\n\x1a\n')
    return { type: 'png', width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  if (start.startsWith('GIF8')) return { type: 'gif', width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) };
  const size = start.startsWith('\xff\xd8') ? jpegSize(bytes) : undefined;
  return size && { type: 'jpeg', ...size };
}

/** An element that holds the picture, at the size that was asked for or as near to it as fits the page. */
export function pictureElement(bytes: Buffer, asked: { width?: number; height?: number } = {}): string | undefined {
  const picture = pictureOf(bytes);
  if (!picture?.width || !picture.height) return undefined;
  const ratio = picture.width / picture.height;
  const width = asked.width || (asked.height ? asked.height * ratio : picture.width);
  const height = asked.height || width / ratio;
  const scale = Math.min(1, ROOM.width / width, ROOM.height / height);
  const size = `width="${Math.ceil(width * scale)}" height="${Math.ceil(height * scale)}"`;
  return `<img ${size} src="data:image/${picture.type};base64,${bytes.toString('base64')}">`;
}
