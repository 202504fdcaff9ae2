import { htmlToPlain } from '../../replies/visible.ts';
import { requestBody } from '../../mail/out/compose/compose.ts';
import type { Attachment } from '../../model/item.ts';
import { sameJson } from '../../model/json.ts';
import { recipientsOf, type Letter } from '../../model/letter.ts';
import { listOf } from '../../model/schema.ts';
import { addressOf } from './cast.ts';
import type { ExpectedMail } from './format.ts';
import { shown } from './report.ts';

const squeezed = (text: string) => text.replace(/\s+/g, ' ');

/** Blind to where lines break, since mail is wrapped. */
export const holds = (text: string, part: string): boolean => squeezed(text).includes(squeezed(part));

export const sameSet = (a: string[], b: string[]): boolean => sameJson(a.toSorted(), b.toSorted());

export const namesOf = (files: Attachment[] = []): string[] => files.map(({ filename }) => filename);

export const filesOf = (letter: Letter) =>
  namesOf(letter.kind === 'request' ? letter.sheet.attachments : letter.attachments);

export const bodyOf = (letter: Letter): string =>
  letter.kind === 'request' ? requestBody(letter, '').text : (letter.text ?? htmlToPlain(letter.html ?? ''));

export const goesTo = (letter: Letter, person: string): boolean => recipientsOf(letter).includes(addressOf(person));

/** How a letter falls short of a description, whoever it goes to. */
export function shortfallOf(letter: Letter, { subject, text, attachments, reason }: ExpectedMail): string | undefined {
  const itsReason = letter.kind === 'request' ? letter.reason : undefined;
  if (reason && reason !== itsReason) return itsReason ? `its reason is "${itsReason}"` : 'it is no request';
  if (!listOf(subject).every((part) => holds(letter.subject, part))) return `its subject is ${shown(letter.subject)}`;
  if (attachments && !sameSet(attachments, filesOf(letter))) return `its files are ${shown(filesOf(letter))}`;
  const missing = listOf(text).find((part) => !holds(bodyOf(letter), part));
  return missing && `${shown(missing)} is not in ${shown(bodyOf(letter))}`;
}

export function describeLetter(letter: Letter): string {
  const addressed = `to ${recipientsOf(letter).join(', ')}: ${shown(letter.subject)}`;
  if (letter.kind === 'request') return `request (${letter.reason}) ${addressed}`;
  return `mail ${addressed}, ${shown(bodyOf(letter))}`;
}
