import type { Notice } from '../../../model/letter.ts';
import { noticeBody } from './compose.ts';
import { escapeHtml, legible, oneLine } from '../../../runtime/characters.ts';
import { textHtml } from './request/html-card.ts';
import { FONT, quiet, RULE, WRAP } from './request/html-style.ts';
import { containedHtml } from './request/note.ts';

interface Entry {
  letter: Notice;
  folder: string | null;
  createdAt: Date;
}

const titleOf = ({ letter }: Entry): string => oneLine(letter.subject) || '(no subject)';

function aboutOf({ letter, folder, createdAt }: Entry): string {
  const files = letter.attachments?.map(({ filename }) => oneLine(filename)).join(', ');
  const time = `${createdAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [folder, time, files && `attached: ${files}`].filter(Boolean).join(', ');
}

/** Indented, so that no notice's text can pass for the heading of another. */
function plainEntry(entry: Entry, index: number): string {
  const text = legible(noticeBody(entry.letter).text)
    .trim()
    .replace(/^(?=.)/gm, '    ');
  return `${index + 1}. ${titleOf(entry)}\n(${aboutOf(entry)})\n\n${text}`.trimEnd();
}

function htmlEntry(entry: Entry): string {
  const { text = '', html } = entry.letter;
  return `<div style="border-top:${RULE};padding:14px 0">
<h2 style="margin:0;font-size:17px">${escapeHtml(titleOf(entry))}</h2>
<div ${quiet('font-size:13px;padding-bottom:8px')}>${escapeHtml(aboutOf(entry))}</div>
<div style="overflow:auto">${html ? containedHtml(html) : textHtml(legible(text).trim())}</div></div>`;
}

/** Several notices as the content of one, each under its subject. A file that several have is attached once. */
export function digestOf(entries: Entry[]): Pick<Notice, 'text' | 'html' | 'attachments' | 'hops'> {
  const files = entries.flatMap(({ letter }) => letter.attachments ?? []);
  const frame = `${FONT};font-size:15px;line-height:1.4;max-width:600px;${WRAP}`;
  return {
    text: `${entries.map(plainEntry).join('\n\n\n')}\n`,
    html: `<!DOCTYPE html>\n<html><body><div style="${frame}">${entries.map(htmlEntry).join('\n')}</div></body></html>\n`,
    attachments: [...new Map(files.map((file) => [`${file.hash} ${file.filename}`, file])).values()],
    hops: Math.max(...entries.map(({ letter }) => letter.hops ?? 0)),
  };
}
