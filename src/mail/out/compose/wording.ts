import type { RequestContent, RequestLetter } from '../../../model/letter.ts';
import type { EarlierReply } from '../../../model/message.ts';
import type { AskReason } from '../../../model/request.ts';
import { legible, oneLine, truncate } from '../../../runtime/characters.ts';

/** Our own sentences in a request, which are the same in its plain and its HTML form. */
export interface Wording {
  /** It is short, since an inbox shows it right after the reply marker. */
  headline: string;
  why: string[];
  /** Their reply that did not count, and the question that one word answers. */
  earlier: { intro: string; text: string; question: string | null } | null;
  /** Why to think twice before answering. */
  caution: string | null;
  submitter: string | null;
  unverified: string | null;
  /** Where to find what did not fit. */
  shortened: string | null;
  /** For a task, whose first choice takes the form. */
  form: { intro: string; url: string } | null;
}

const MAX_QUOTED = 2000;

const ONLY_IF_MEANT = 'Answer this mail only if you mean it. If you did not write that reply, tell your administrator.';

export const DO_NOT_SHARE = 'This mail is for you alone. Do not forward it, copy anyone in, or change the subject.';

const shortenedNotice = (filename: string): string =>
  `This is too large to show in full. Your answer covers all of it, so first read the attached ${filename}.`;

export const isApproval = (choice = ''): boolean => choice.toLowerCase() === 'approve';

export function wording(letter: RequestLetter, itemUrl: string, wholeFilename?: string): Wording {
  const { reason, explanation, inPlaceOf, confirms, earlier, sheet } = letter;
  const [headline, because] =
    reason === 'unclear' && earlier?.choice
      ? ['Please confirm your answer', `Your reply was read as "${earlier.choice}", but has not been counted yet.`]
      : opening(reason, isApproval(sheet.choices[0]) ? 'approval' : 'answer');
  const seat = inPlaceOf && `You are asked in place of ${inPlaceOf}.`;
  return {
    headline,
    why: [because, explanation, seat].flatMap((sentence) => (sentence ? oneLine(sentence) : [])),
    earlier: earlier?.text ? quotation(earlier) : null,
    caution: confirms || reason === 'confirm' ? ONLY_IF_MEANT : null,
    submitter: sheet.submitter && submittedBy(sheet.submitter),
    unverified:
      sheet.submitter?.verified === false ? 'This sender is not verified: anyone could have used that address.' : null,
    form: sheet.task ? { intro: oneLine(`Please fill in: ${sheet.task.join(', ')}.`), url: itemUrl } : null,
    shortened: wholeFilename ? shortenedNotice(wholeFilename) : null,
  };
}

function quotation({ text, choice, verified, doubted }: EarlierReply): Wording['earlier'] {
  const asked = doubted ? 'Did you write that about this request, and is your answer' : 'Is your answer';
  return {
    intro: verified ? 'You wrote:' : 'It said:',
    text: legible(truncate(text, MAX_QUOTED)) + (text.length > MAX_QUOTED ? '…' : ''),
    question: choice && oneLine(`${asked} "${choice}", with no condition? If so, reply "Yes" or use its button.`),
  };
}

function opening(reason: AskReason, wanted: string): [headline: string, because?: string] {
  switch (reason) {
    case 'first':
      return [`Your ${wanted} is needed`];
    case 'reminder':
      return [`Reminder: your ${wanted} is still needed`];
    case 'renewed':
      return [
        `Changed: your ${wanted} is needed afresh`,
        'This has changed since it was first sent. Earlier answers, and replies to earlier mail, no longer count.',
      ];
    case 'escalated':
      return [`Escalated: your ${wanted} is needed`, 'This is still waiting for an answer, so it has come to you.'];
    case 'confirm':
      return ['Was this you?', 'A reply came in your name that could not be trusted, so it has not been counted.'];
    case 'unclear':
      return ['Please answer once more', 'Your reply was not a clear answer, so it has not been counted.'];
    case 'otherSender':
      return [
        `Your own ${wanted} is needed`,
        'A reply to your mail came from someone else, or from an address that is not known to be yours, so it has not been counted.',
      ];
  }
}

/** A sender who is not verified could have chosen any name, so only the address is given. */
function submittedBy({ email, name, verified }: NonNullable<RequestContent['submitter']>): string {
  return oneLine(verified && name ? `Submitted by ${name} (${email})` : `Submitted by ${email}`);
}
