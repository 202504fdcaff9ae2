import type { SMTPError } from 'nodemailer/lib/smtp-connection';
import type { Exchange } from './smtp-session.ts';
import type { Delivery, RecipientResult } from './transport.ts';

type Result = Omit<RecipientResult, 'address'>;

/** Servers may put off a refusal of the client or the sender until RCPT or the end of the message. */
const ABOUT_US = [
  // Closing down (RFC 5321 §3.8); sign-in or TLS is needed (RFC 4954 §6, RFC 3207 §4).
  /^(421|530|534|535|538)\b/,
  // A bad sender's address (RFC 3463 §3.2); Exchange's "may not send as" and "not signed in".
  /^\d{3}[ -][45]\.(1\.[78]|7\.57|7\.60)\b/,
  /(sender address|client host|helo command) rejected|sender verify failed|SendAsDenied/i,
  // The sender's quota, as opposed to a full mailbox.
  /(sending|relay|submission|daily message) ?(quota|limit|rate)/i,
];

/** RFC 1870 §6.1: the answer to MAIL can be about the size of this one message. */
const TOO_LARGE = /^552\b|^\d{3}[ -]5\.(3\.4|2\.3)\b/;

/** Says whom an exchange reached, and whether a failure lies with the mail or with the transport. */
export function verdict(to: string[], { refusals, handedOver, end }: Exchange): Delivery {
  if ('error' in end && isFault(end.error, handedOver)) return { fault: end.error.message };
  const rest: Result = 'error' in end ? failure(end.error, handedOver) : { status: 'sent', reply: end.accepted };
  return {
    recipients: to.map((address, index) => {
      const refusal = refusals[index];
      return { address, ...(refusal === undefined ? rest : refused(refusal)) };
    }),
  };
}

function isFault(error: SMTPError, handedOver: Exchange['handedOver']): boolean {
  if (isUnsendable(error)) return false;
  if (!isRefusal(error.response)) return handedOver === 'none';
  return isAboutUs(error.response) || (error.command === 'MAIL FROM' && !TOO_LARGE.test(error.response));
}

function failure(error: SMTPError, handedOver: Exchange['handedOver']): Result {
  if (isRefusal(error.response)) return refused(error.response);
  if (isUnsendable(error)) return { status: 'rejected', reply: error.message };
  // A server keeps nothing of a message whose end it did not see (RFC 5321 §4.1.1.4).
  return { status: handedOver === 'all' ? 'unknown' : 'deferred', reply: error.message };
}

/** "Too many recipients" passes, even when it comes as a 552 (RFC 5321 §4.5.3.1.10). */
const refused = (reply: string): Result => ({
  status: reply.startsWith('4') || /^552[ -]5\.5\.3\b/.test(reply) || isAboutUs(reply) ? 'deferred' : 'rejected',
  reply,
});

const isRefusal = (reply: string | undefined): reply is string => /^[45]\d\d\b/.test(reply ?? '');

/** nodemailer would not offer it: it is above the server's size limit, or has no usable address. */
const isUnsendable = ({ code, response }: SMTPError): boolean =>
  !response && (code === 'EMESSAGE' || code === 'EENVELOPE');

/** A reply may repeat the recipient's address, which must not be able to pause everyone's mail. */
function isAboutUs(reply: string): boolean {
  const words = reply.split(' ').filter((word) => !word.includes('@'));
  return ABOUT_US.some((pattern) => pattern.test(words.join(' ')));
}
