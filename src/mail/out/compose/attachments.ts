export interface File {
  filename: string;
  contentType: string;
  content: Buffer;
}

const MAX_NAME = 150;
const KEPT_ENDING = 30;

/** A file as nodemailer takes it. Its name and type are a stranger's claims; its bytes arrive unchanged. */
export const attachmentPart = ({ filename, contentType, content }: File): File => ({
  filename: safeFilename(filename),
  contentType: safeContentType(contentType),
  content,
});

/** A name with no path, nothing that reorders it to hide its extension, and nothing that a client would decode. */
export function safeFilename(name: string): string {
  const safe = name.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}/\\]|(?<==)\?/gu, '_').trim();
  if (/^\.*$/.test(safe)) return 'attachment';
  const short = `${safe.slice(0, MAX_NAME - KEPT_ENDING)}…${safe.slice(-KEPT_ENDING)}`;
  return (safe.length > MAX_NAME ? short : safe).toWellFormed();
}

/**
 * The type (RFC 6838 §4.2) and its charset. A composite type may not be encoded (RFC 2045 §6.4), and clients show it
 * as part of the mail around it, so it travels as plain bytes.
 */
function safeContentType(claimed: string): string {
  const type = /^\s*([\w!#$&^.+-]{1,127}\/[\w!#$&^.+-]{1,127})\s*(?:;|$)/.exec(claimed)?.[1]?.toLowerCase();
  if (!type || /^(multipart|message)\//.test(type)) return 'application/octet-stream';
  const charset = /; ?charset="?([\w.-]{1,40})/i.exec(claimed)?.[1];
  return charset ? `${type}; charset=${charset}` : type;
}
