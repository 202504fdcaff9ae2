import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { HOPS_HEADER, type Letter } from '../../model/letter.ts';

const MESSAGE_ID = /^<[!-;=?-~]{1,900}>$/;
const MAX_REFERENCES = 20;

/** Line breaks are all that a subject cannot hold. */
export const oneLineSubject = (subject: string): string => subject.replace(/\r\n?|\n/g, ' ');

/**
 * nodemailer leaves ASCII as it is, but a reader decodes what looks like an encoded word (RFC 2047 §6.1) and loses odd
 * white space. Replies are checked against the subject, so such a one is encoded whole.
 */
export function subjectHeader(subject: string): Record<string, string> {
  const text = oneLineSubject(subject);
  return { Subject: /=\?|^\s|\s$|\s\s|\t/.test(text) ? encodeWord(text, 'B', 52) : text };
}

/** RFC 3834 §5, and Exchange's own way to keep robots quiet. Its NDR is left out, since bounces are wanted. */
export function automaticMarks(letter: Letter): Record<string, string> {
  if (letter.kind !== 'request' && letter.personal) return {};
  return {
    'Auto-Submitted': letter.respondsTo ? 'auto-replied' : 'auto-generated',
    'X-Auto-Response-Suppress': 'DR, RN, NRN, OOF, AutoReply',
    ...(letter.hops && { [HOPS_HEADER]: String(letter.hops) }),
  };
}

/**
 * RFC 5322 §3.6.4: the parent comes last. Strangers wrote some of these ids, so malformed ones are left out. A long
 * thread keeps its first and its latest (RFC 5537 §3.4.4).
 */
export function threadHeaders(earlier: string[], parent = ''): { inReplyTo?: string; references: string[] } {
  const ids = [...new Set(earlier.filter((id) => id !== parent)), parent].filter((id) => MESSAGE_ID.test(id));
  return {
    inReplyTo: MESSAGE_ID.test(parent) ? parent : undefined,
    references: ids.filter((_, index) => index === 0 || index > ids.length - MAX_REFERENCES),
  };
}
