import { REPLY_MARKER, REQUEST_END, type RequestContent, type RequestLetter } from '../../../model/letter.ts';
import { capitalised, escapeHtml, legible, oneLine } from '../../../runtime/characters.ts';
import { oneLineSubject } from '../../mime/write.ts';
import { card, DARK_MODE, FONT, quiet, table, textHtml, WRAP } from './card.ts';
import { containedHtml } from './note.ts';
import type { View } from './view.ts';
import { DO_NOT_SHARE, isApproval, type Wording } from './wording.ts';

const MAX_SIDE_BY_SIDE = 14;

/**
 * Nothing is hidden, not even a line for the inbox preview: what stood above the marker would come back as the reader's
 * own words. The headline follows the marker at once instead.
 */
export function htmlRequest(letter: RequestLetter, words: Wording, view: View, replyTo: string): string {
  const { sheet } = letter;
  const parts = [
    part(`<div ${quiet('font-size:12px')}>${REPLY_MARKER}</div>`, 14),
    part(`<h1 style="margin:0;font-size:21px;line-height:1.25;font-weight:700">${words.headline}</h1>`, 10),
    ...words.why.map((sentence) => part(escapeHtml(sentence), 8)),
    part(words.earlier && quotation(words.earlier), 12),
    part(warning(words.caution), 12),
    part(words.submitter && `<div ${quiet('font-size:15px')}>${escapeHtml(words.submitter)}</div>`, 12),
    part(warning(words.unverified), 12),
    part(noteHtml(sheet.note), 14),
    part(card(view), 16),
    part(warning(words.shortened), 16),
    part(words.form && escapeHtml(words.form.intro), 12),
    part(buttons(letter, replyTo, words.form), 6),
    part(howToAnswer(words.form ? sheet.choices.slice(1) : sheet.choices), 10),
    part(`<div ${quiet('font-size:13px')}>${DO_NOT_SHARE}</div>`, 10),
    part(`<div ${quiet('font-size:12px')}>${REQUEST_END}</div>`, 0),
  ];
  return `<!DOCTYPE html>
<html lang="en" dir="ltr"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="format-detection" content="telephone=no,date=no,address=no,email=no,url=no">
<style>${DARK_MODE}</style></head>
<body style="margin:0;padding:0;-webkit-text-size-adjust:100%"><div style="max-width:600px;padding:12px 16px 24px">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
${table(parts.join(''), 'table-layout:fixed')}
<!--[if mso]></td></tr></table><![endif]-->
</div></body></html>
`;
}

const part = (html: string | null, gap: number): string =>
  html ? `<tr><td style="${FONT};font-size:16px;line-height:1.4;padding:0 0 ${gap}px;${WRAP}">${html}</td></tr>\n` : '';

function warning(text: string | null): string | null {
  const style = `${FONT};font-size:15px;padding:10px 14px;border-radius:8px;background:#fdf1cf;color:#5c4200`;
  return text && table(`<tr><td class="warning" style="${style}">${escapeHtml(text)}</td></tr>`);
}

/** This is not a blockquote element, since those are how the quoted part of a reply is found. */
function quotation({ intro, text, question }: NonNullable<Wording['earlier']>): string {
  const quote = `<div style="margin:6px 0 10px;padding-left:12px;border-left:3px solid #9aa3ad">${textHtml(text)}</div>`;
  return `<div>${intro}</div>${quote}${question ? `<div><b>${escapeHtml(question)}</b></div>` : ''}`;
}

function noteHtml({ html, text = '' }: RequestContent['note']): string {
  const note = html ? containedHtml(html) : textHtml(legible(text).trimEnd());
  return note && `<div style="overflow:auto">${note}</div>`;
}

function buttons({ subject, sheet: { choices } }: RequestLetter, replyTo: string, form: Wording['form']): string {
  const cells = choices.map((choice) => button(choice, mailto(replyTo, `Re: ${oneLineSubject(subject)}`, choice)));
  if (form) cells[0] = button('Open the form', form.url);
  const gap = '<td width="10"></td>';
  const isPair = choices.length === 2 && choices.every((choice) => choice.length <= MAX_SIDE_BY_SIDE);
  const rows = (isPair ? [cells.join(gap)] : cells).map((row) => `<tr>${row}</tr><tr><td height="10"></td></tr>`);
  return table(rows.join(''), 'table-layout:fixed');
}

/** Outlook pads a cell but not a link; elsewhere the link is padded, so that all of the button can be tapped. */
function button(choice: string, href: string): string {
  const colour = isApproval(choice) ? '#1a7f45' : choice.toLowerCase() === 'reject' ? '#b93a32' : '#2f5fb3';
  const style = `${FONT};font-size:16px;font-weight:600;color:#ffffff;text-decoration:none`;
  const label = escapeHtml(capitalised(oneLine(choice)));
  const link = `<a href="${escapeHtml(href)}" style="display:block;padding:13px 10px;${style}">${label}</a>`;
  return `<td align="center" bgcolor="${colour}" style="border-radius:8px;mso-padding-alt:13px 10px">${link}</td>`;
}

/** RFC 6068 §2 and §5. The plus in the address may stay as it is, which some clients need. */
function mailto(address: string, subject: string, body: string): string {
  const encoded = (text: string): string => encodeURIComponent(text.toWellFormed());
  const to = encoded(address).replaceAll('%40', '@').replaceAll('%2B', '+');
  return `mailto:${to}?subject=${encoded(subject)}&body=${encoded(body)}`;
}

function howToAnswer(choices: string[]): string | null {
  if (choices.length === 0) return null;
  const named = choices.map((choice) => `<b dir="ltr">${escapeHtml(oneLine(choice))}</b>`);
  const listed = [named.slice(0, -1).join(', '), named.at(-1)].filter(Boolean).join(' or ');
  const text = `A button opens a reply for you to send. Or just reply, with ${listed} on the first line, and comment below.`;
  return `<div style="font-size:14px">${text}</div>`;
}
