import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { Splitter, type SplitterChunk } from '@zone-eu/mailsplit';
import { simpleParser, type SimpleParserOptions } from 'mailparser';

type Node = Extract<SplitterChunk, { type: 'node' }>;

/** A node of the MIME tree. An enclosed message is one part, and is not opened. */
export interface Part {
  node: Node;
  /** In lower case, without parameters. */
  type: string;
  /** The body, still in its transfer encoding. */
  chunks: Buffer[];
  children: Part[];
}

const PARSER_OPTIONS: SimpleParserOptions = {
  skipHtmlToText: true,
  skipTextToHtml: true,
  skipTextLinks: true,
  skipImageLinks: true,
  keepCidLinks: true,
};

/**
 * Takes a message apart with mailparser's own splitter. mailparser itself shows no tree, and runs named text files
 * together with the body.
 */
export async function splitParts(raw: Buffer): Promise<Part | undefined> {
  const parts = new Map<Node | false, Part>();
  const splitter = new Splitter({ ignoreEmbedded: true });
  splitter.on('data', (chunk: SplitterChunk) => {
    if (chunk.type !== 'node') {
      parts.get(chunk.node)?.chunks.push(chunk.value);
      return;
    }
    const part = { node: chunk, type: typeOf(chunk), chunks: [], children: [] };
    parts.set(chunk, part);
    parts.get(chunk.parentNode)?.children.push(part);
  });
  splitter.end(raw);
  // Past the splitter's limits (1,000 parts, 1 MB of headers), the parts so far are the best there is.
  await finished(splitter).catch(() => undefined);
  return parts.values().next().value;
}

export const hasField = ({ node }: Part, name: string): boolean => node.headers && node.headers.hasHeader(name);

export const withDescendants = (part: Part): Part[] => [part, ...part.children.flatMap(withDescendants)];

export const bytesOf = ({ node, chunks }: Part): Promise<Buffer> =>
  buffer(node.getDecoder().end(Buffer.concat(chunks)));

/** Undoes the transfer encoding, the charset and format=flowed (RFC 3676). */
export async function textOf({ node, chunks }: Part): Promise<string> {
  const flowed = node.flowed ? `; format=flowed; delsp=${node.delSp ? 'yes' : 'no'}` : '';
  const charset = /[\w.:-]+/.exec(node.charset || '')?.[0] ?? 'utf-8';
  const encoding = /^[\w-]+/.exec(node.encoding || '')?.[0] ?? '8bit';
  const type = `text/plain; charset="${charset}"${flowed}`;
  const head = `Content-Type: ${type}\r\nContent-Transfer-Encoding: ${encoding}\r\n\r\n`;
  return (await simpleParser(Buffer.concat([Buffer.from(head), ...chunks]), PARSER_OPTIONS)).text ?? '';
}

/** Undoes encoded words (RFC 2047). */
export async function decodeWords(value: string): Promise<string> {
  if (!value.includes('=?')) return value;
  return (await simpleParser(`Subject: ${value}\r\n\r\n`, PARSER_OPTIONS)).subject ?? '';
}

/** The defaults are those of RFC 2046 §5.1.5 and RFC 2045 §5.2. */
function typeOf({ contentType, parentNode, headers }: Node): string {
  const inDigest = parentNode && parentNode.multipart === 'digest';
  if (inDigest && headers && !headers.hasHeader('content-type')) return 'message/rfc822';
  return /^[\w.+-]{1,127}\/[\w.+-]{1,127}/.exec(contentType || '')?.[0] ?? 'text/plain';
}
