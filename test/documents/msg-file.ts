import { burn } from '@kenjiuno/msgreader/lib/Burner.js';

/** By the first half of a property's tag. A string is Unicode, `{ ansi }` is not, and a Buffer is binary. */
type Properties = Record<string, string | number | Date | Buffer | { ansi: Buffer }>;
export interface Msg {
  properties: Properties;
  recipients?: Properties[];
  attachments?: { properties: Properties; message?: Msg }[];
}
type Tree = { [name: string]: Buffer | Tree };

function streamsOf(properties: Properties, headerBytes: number): Tree {
  const tree: Tree = {};
  const fixed = [Buffer.alloc(headerBytes)];
  for (const [id, value] of Object.entries(properties)) {
    if (typeof value === 'string') tree[`__substg1.0_${id}001F`] = Buffer.from(value, 'utf16le');
    else if (Buffer.isBuffer(value)) tree[`__substg1.0_${id}0102`] = value;
    else if (typeof value === 'object' && 'ansi' in value) tree[`__substg1.0_${id}001E`] = value.ansi;
    else {
      const entry = Buffer.alloc(16);
      const isTime = typeof value !== 'number';
      entry.writeUInt32LE(parseInt(id + (isTime ? '0040' : '0003'), 16));
      entry.writeBigUInt64LE(isTime ? (BigInt(value.getTime()) + 11644473600000n) * 10000n : BigInt(value), 8);
      fixed.push(entry);
    }
  }
  return { ...tree, '__properties_version1.0': Buffer.concat(fixed) };
}

function treeOf({ properties, recipients = [], attachments = [] }: Msg, headerBytes: number): Tree {
  const tree = streamsOf(properties, headerBytes);
  recipients.forEach((one, index) => (tree[`__recip_version1.0_#0000000${index}`] = streamsOf(one, 8)));
  attachments.forEach(({ properties, message }, index) => {
    const enclosed = message && { '__substg1.0_3701000D': treeOf(message, 24) };
    tree[`__attach_version1.0_#0000000${index}`] = { ...streamsOf(properties, 8), ...enclosed };
  });
  return tree;
}

/** An Outlook file, laid out as MS-OXMSG says. */
export function msgFile(message: Msg): Buffer {
  const entries: any[] = [];
  function add(name: string, node: Buffer | Tree, type = 1): number {
    if (Buffer.isBuffer(node))
      return entries.push({ name, type: 2, length: node.length, binaryProvider: () => new Uint8Array(node) }) - 1;
    const index = entries.push({ name, type, length: 0 }) - 1;
    entries[index].children = Object.entries(node).map(([child, one]) => add(child, one));
    return index;
  }
  add('Root Entry', treeOf(message, 32), 5);
  return Buffer.from(burn(entries));
}

/** In the wrapping of MS-OXRTFCP, left uncompressed. */
export function rtfProperty(rtf: string): Buffer {
  const header = Buffer.from('\0\0\0\0\0\0\0\0MELA\0\0\0\0');
  header.writeUInt32LE(rtf.length + 12, 0);
  header.writeUInt32LE(rtf.length, 4);
  return Buffer.concat([header, Buffer.from(rtf, 'latin1')]);
}
