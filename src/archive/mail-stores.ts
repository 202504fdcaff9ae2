// What mail programs keep beside their mail, and how they mark mail that has been deleted.
import { Head } from '../mail/mime/head.ts';
import type { FoundFile } from './files.ts';

/** The indexes and settings of Thunderbird, Apple Mail, Evolution, KMail and Dovecot. */
const INDEX_NAMES = new RegExp(
  String.raw`(?:^|/)(?:[^/]+\.(?:msf|wdseml|cmeta|ev-summary(?:-meta)?|ibex\.index(?:\.data)?|index\.(?:ids|sorted))|` +
    String.raw`msgFilterRules\.dat|popstate\.dat|filterlog\.html|folderCache\.json|panacea\.dat|` +
    String.raw`Envelope Index(?:-\w+)?|dovecot(?:\.[\w.]*index|-uid)[\w.]*)$|\.mbox/(?:Info\.plist|table_of_contents)$`,
  'i',
);

export const isIndexFile = ({ path }: FoundFile): boolean => INDEX_NAMES.test(path.replaceAll('\\', '/'));

/** Apple Mail keeps each message in a file: a line with its length, the message, and then a list of properties. */
export function openEmlx(bytes: Buffer): { message: Buffer; isDeleted: boolean } {
  const [line, length] = /^(\d+) *\r?\n/.exec(bytes.toString('latin1', 0, 30)) ?? [];
  const end = (line?.length ?? 0) + Number(length);
  if (!line || end > bytes.length) throw new Error('It is no message of Apple Mail, or its end is missing.');
  const flags = /<key>flags<\/key>\s*<integer>(\d+)/.exec(bytes.toString('latin1', end))?.[1] ?? 0;
  return { message: bytes.subarray(line.length, end), isDeleted: (BigInt(flags) & 2n) > 0n };
}

/** A Maildir has a message's flags at the end of its name, after ":2,". Windows allows no colon there. */
export const isTrashed = ({ isMail, name }: FoundFile): boolean =>
  Boolean(isMail) && /[:;!]2,[A-Z]*T[A-Za-z]*$/.test(name);

/** An mbox keeps deleted mail until it is compacted, with a mark in a header. */
export function isMarkedDeleted(message: Buffer): boolean {
  const head = new Head(message);
  const hasFlag = (hex: string | undefined, flag: number) => (parseInt(hex ?? '', 16) & flag) !== 0;
  const [thunderbird, thunderbirdImap, evolution, mutt = ''] = [
    'mozilla-status',
    'mozilla-status2',
    'evolution',
    'status',
  ].map((name) => head.all(`x-${name}`)[0]);
  return (
    hasFlag(thunderbird, 0x8) ||
    hasFlag(thunderbirdImap, 0x200000) ||
    hasFlag(evolution?.split('-')[1], 0x2) ||
    /^[AFT]*D[AFT]*$/.test(mutt)
  );
}
