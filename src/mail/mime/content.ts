import { MailParser } from 'mailparser';
import { detectExtension, detectMimeType } from 'nodemailer/lib/mime-funcs/mime-types';
import { storableText } from '../../model/json.ts';
import { bytesOf, hasField, isTnef, sizeOf, textOf, withDescendants, type Part } from './parts.ts';

export interface Body {
  text: string | null;
  html: string | null;
}

export interface AttachedFile {
  filename: string;
  contentType: string;
  /** The charset that its part declares. */
  charset?: string;
  content: Buffer;
}

export interface MimeContent extends Body {
  attachments: AttachedFile[];
  /** Some of the text was too long, and is among the attachments instead. */
  isTooLong: boolean;
}

/** The parts that the body is made of, and their total size. */
interface BodyParts {
  parts: Set<Part>;
  bytes: number;
}

/** Text is copied many times over while it is read, and scripts are handed all of it. */
const MAX_TEXT_BYTES = 5 * 2 ** 20;
const NO_BODY: Body = { text: null, html: null };
const SIGNATURE_TYPE = /^application\/(?:(?:x-)?pkcs7|pgp)-signature$/;
const SIGNATURE_NAME = /^(?:smime\.p7s|(?:openpgp_)?signature\.asc)$/i;

/** Divides a message into its own body and its attachments, which are all the other parts. */
export async function readContent(root: Part): Promise<MimeContent> {
  const used: BodyParts = { parts: new Set(), bytes: 0 };
  const body = await bodyOf(root, used);
  const attached = withDescendants(root).filter(
    (part) => part.children.length === 0 && !used.parts.has(part) && !isSignature(part),
  );
  const attachments = await Promise.all(attached.map(fileOf));
  let content = { ...body, attachments, isTooLong: used.bytes > MAX_TEXT_BYTES };
  for (const file of attachments) if (isTnef(file.content)) content = await withTnefOpened(content, file);
  return content;
}

/**
 * Puts the files of a winmail.dat in its place. Its text becomes the formatted version of the message, so that a reply
 * is read in both. One that is damaged, or whose text has no place in the body, stays among the attachments.
 */
async function withTnefOpened(content: MimeContent, packed: AttachedFile): Promise<MimeContent> {
  const { readTnef } = await import('./tnef.ts');
  const inner = await Promise.try(readTnef, packed.content).catch(() => undefined);
  if (!inner) return content;
  const [text, html] = [inner.text, inner.html].map((form) => (form?.trim() ? storableText(form) : null));
  const files = inner.files.map((file) => attachedFile(storableText(file.filename), file.contentType, file.content));
  const fits = content.html === null && (text?.length ?? 0) + (html?.length ?? 0) <= MAX_TEXT_BYTES;
  const stays = (text || html) && !fits;
  const attachments = content.attachments.flatMap((file) =>
    file === packed ? (stays ? [file, ...files] : files) : file,
  );
  if (stays || !(text || html)) return { ...content, attachments };
  const body = { text: text ?? null, html: html ?? null };
  return { ...content, attachments, ...(content.text?.trim() ? { html: asHtml(body) } : body) };
}

async function bodyOf(part: Part, used: BodyParts): Promise<Body> {
  if (isFile(part)) return NO_BODY;
  if (part.type === 'text/plain' || part.type === 'text/html') {
    if ((used.bytes += sizeOf(part)) > MAX_TEXT_BYTES) return NO_BODY;
    used.parts.add(part);
    const text = storableText(await textOf(part));
    return part.type === 'text/plain' ? { text, html: null } : { text: null, html: text };
  }
  const bodies = await Promise.all(shownChildren(part).map((child) => bodyOf(child, used)));
  return part.type === 'multipart/alternative' ? preferred(bodies) : joined(bodies);
}

/** Apple Mail attaches text files inline, so a name is enough. An unknown disposition attaches (RFC 2183 §2.8). */
const isFile = ({ node }: Part): boolean => Boolean(node.filename) || (node.disposition || 'inline') !== 'inline';

/** A gateway that adds a footer may move the signature out of its multipart/signed (RFC 1847 §2.1). */
const isSignature = ({ type, node: { parentNode, filename } }: Part): boolean =>
  SIGNATURE_TYPE.test(type) &&
  ((parentNode && parentNode.multipart === 'signed') || SIGNATURE_NAME.test(filename || ''));

function shownChildren({ type, children }: Part): Part[] {
  switch (type) {
    case 'multipart/encrypted':
      return [];
    case 'multipart/signed':
    case 'multipart/report': // RFC 6522 §3: only the first part is for people.
      return children.slice(0, 1);
    case 'multipart/related': // RFC 2387: the others are resources, which the first refers to.
      return children.filter(
        (child, i) => i === 0 || !(hasField(child, 'content-id') || hasField(child, 'content-location')),
      );
    default:
      return children;
  }
}

/** RFC 2046 §5.1.4: the last alternative is the one that is shown. */
const preferred = (bodies: Body[]): Body => ({
  text: bodies.findLast(({ text }) => text !== null)?.text ?? null,
  html: bodies.findLast(({ html }) => html !== null)?.html ?? null,
});

/**
 * Joins pieces that are shown one after another. A form that lacks any piece is null, since the missing piece might
 * hold a condition on an approval.
 */
function joined(bodies: Body[]): Body {
  const pieces = bodies.filter(({ text, html }) => text?.trim() || html?.trim());
  if (pieces.length === 0) return preferred(bodies);
  return {
    text: pieces.every(({ text }) => text !== null) ? pieces.map(({ text }) => text).join('\n') : null,
    html: pieces.some(({ html }) => html !== null) ? pieces.map(asHtml).join('\n') : null,
  };
}

const asHtml = ({ text, html }: Body): string => html ?? new MailParser({ skipTextLinks: true }).textToHtml(text ?? '');

/** A multipart that has no parts has lost its boundary, and can only be shown as it stands. */
const fileTypeOf = ({ node, type }: Part): string => (node.multipart ? 'text/plain' : type);

export const filenameOf = (part: Part): string =>
  storableText(part.node.filename || `attachment.${detectExtension(fileTypeOf(part))}`);

function attachedFile(filename: string, declaredType: string | undefined, content: Buffer): AttachedFile {
  const isNamed = declaredType && declaredType !== 'application/octet-stream';
  return { filename, contentType: isNamed ? storableText(declaredType) : detectMimeType(filename), content };
}

async function fileOf(part: Part): Promise<AttachedFile> {
  const file = attachedFile(filenameOf(part), fileTypeOf(part), await bytesOf(part));
  return { ...file, charset: part.node.charset || undefined };
}
