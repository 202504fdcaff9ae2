import { isAddress, normalAddress } from '../model/address.ts';
import { Refusal } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import { isoDate, parseYesNo, readSheet, type DateOrder, type SheetRow } from '../runtime/spreadsheet.ts';
import { refuseFile, type LineFault, type UserLine } from './import-users.ts';

/** What people, and the programs that they export from, call each column. The first name is ours. */
const HEADINGS = {
  email: ['email', 'email address', 'mail', 'mail address', 'work email', 'primary email', 'user email'],
  signInName: ['user principal name'],
  name: ['name', 'full name', 'display name', 'employee name'],
  firstName: ['first name', 'given name', 'forename'],
  lastName: ['last name', 'surname', 'family name'],
  roles: ['roles', 'role'],
  manager: ['manager', 'manager email', "manager's email", 'line manager', 'reports to', 'supervisor'],
  aliases: ['aliases', 'alias', 'other emails', 'other addresses'],
  active: ['active', 'is active', 'enabled', 'account enabled', 'status'],
  blocked: ['block credential', 'block sign in', 'block sign in yes no'],
  delegate: ['delegate', 'delegate to', 'delegate email', 'deputy'],
  delegateFrom: ['delegate from', 'delegate start', 'deputy from'],
  delegateUntil: ['delegate until', 'delegate end', 'deputy until'],
};

type KnownColumn = keyof typeof HEADINGS;
type Column = KnownColumn | `properties.${string}`;

const folded = (heading: string) => heading.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const KNOWN = new Map(
  Object.entries(HEADINGS).flatMap(([column, names]) => names.map((name) => [folded(name), column as KnownColumn])),
);

/**
 * Only a heading such as "properties.team" is kept as a property, since an export may hold salaries, and users go into
 * the audit trail.
 */
function columnOf(heading: string): Column | undefined {
  const property = /^propert(?:y|ies)[.:]\s*(\S.*)$/i.exec(heading)?.[1];
  if (property) return `properties.${property}`;
  // Google writes "Email Address [Required]", and Entra ID "User name [userPrincipalName] Required".
  const [, label = heading, inBrackets = ''] = /^(.*?)\[(.*)\]/.exec(heading) ?? [];
  return KNOWN.get(folded(label)) ?? KNOWN.get(folded(inBrackets));
}

/** An export has dozens of other columns, so only those that look like a mistake get a warning each. */
function ignoredColumns(headings: string[]): string[] {
  const advised = headings.map((heading) => [heading, didYouMean(heading, Object.values(HEADINGS).flat())] as const);
  const others = advised.flatMap(([heading, advice]) => (advice ? [] : heading));
  const [first, ...more] = others;
  const subject = more.length ? `The columns "${others.join('", "')}" were` : `The column "${first}" was`;
  return [
    ...advised.flatMap(([heading, advice]) => (advice ? `The column "${heading}" was ignored; ${advice}` : [])),
    ...(first ? [`${subject} ignored; to keep ${more.length ? 'one' : 'it'}, call it "properties.${first}".`] : []),
  ];
}

function knownColumns(cells: string[]): number {
  const columns = cells.flatMap((cell) => columnOf(cell.trim()) ?? []);
  return columns.includes('email') || columns.includes('signInName') ? columns.length : 0;
}

const trimmed = ({ line, cells }: SheetRow): SheetRow => ({ line, cells: cells.map((cell) => cell.trim()) });

function readRows(csv: string): { header: SheetRow; rows: SheetRow[] } {
  const sheet = readSheet(csv, knownColumns);
  if (sheet) return { header: trimmed(sheet.header), rows: sheet.rows.map(trimmed) };
  throw new Refusal(
    'bad_request',
    'The file needs a header row with a column "email", and commas, semicolons or tabs.',
  );
}

const oneLine = (cell: string) => cell.replace(/\s+/g, ' ').trim();
const listIn = (cell: string) => cell.split(/[,;|\n]/).flatMap((one) => one.trim() || []);

function address(cell: string): string {
  if (isAddress(cell)) return normalAddress(cell);
  throw new Refusal('bad_request', 'is no mail address; write it like ann@example.com');
}

type CellReader = (cell: string, user: UserLine, order: DateOrder | undefined) => unknown;

/** An empty cell clears its value, except in the column "active", where it changes nothing. */
const READERS: Record<KnownColumn, CellReader> = {
  email: (cell, user) => cell && (user.email = address(cell)),
  // In Entra ID, someone without a mailbox has only this. That of a guest is no address at which mail arrives.
  signInName: (cell, user) => cell && !/#EXT#/i.test(cell) && (user.email ||= address(cell)),
  name: (cell, { given }) => (given.name = oneLine(cell)),
  firstName: (cell, { given }) => (given.name = oneLine(`${cell} ${given.name ?? ''}`)),
  lastName: (cell, { given }) => (given.name = oneLine(`${given.name ?? ''} ${cell}`)),
  roles: (cell, { given }) => (given.roles = listIn(cell)),
  manager: (cell, { given }) => (given.manager = cell ? address(cell) : null),
  aliases: (cell, { given }) => (given.aliases = listIn(cell.replace(/\s/g, ',')).map(address)),
  active: (cell, { given }) => cell && (given.active = parseYesNo(cell)),
  blocked: (cell, { given }) => cell && (given.active = !parseYesNo(cell)),
  delegate: (cell, { delegate }) => (delegate.to = cell ? address(cell) : null),
  delegateFrom: (cell, { delegate }, order) => (delegate.from = cell ? isoDate(cell, order) : null),
  delegateUntil: (cell, { delegate }, order) => (delegate.until = cell ? isoDate(cell, order) : null),
};

const isKnown = (column: Column): column is KnownColumn => Object.hasOwn(READERS, column);

function readerOf(column: Column): CellReader {
  if (isKnown(column)) return READERS[column];
  const name = column.slice(column.indexOf('.') + 1);
  return (cell, { given }) => (given.properties = { ...given.properties, [name]: cell || null });
}

function readersOf({ line, cells }: SheetRow): (CellReader | undefined)[] {
  const columns = cells.map(columnOf);
  const headings = new Map<Column, string>();
  for (const [index, column] of columns.entries()) {
    if (!column) continue;
    const [first, heading = ''] = [headings.get(column), cells[index]];
    if (first) refuseFile([{ line, message: `The columns "${first}" and "${heading}" say the same; remove one.` }]);
    headings.set(column, heading);
  }
  const isRedundant = (column: Column) => headings.has('name') && (column === 'firstName' || column === 'lastName');
  return columns.map((column) => (column && !isRedundant(column) ? readerOf(column) : undefined));
}

/** Reads every line, and every fault, of a list of users as a spreadsheet saves it. */
export function readUsers(csv: string, order: DateOrder | undefined) {
  const { header, rows } = readRows(csv);
  const readers = readersOf(header);
  const [lines, faults]: [UserLine[], LineFault[]] = [[], []];
  for (const { line, cells } of rows) {
    const user: UserLine = { line, email: '', given: {}, delegate: {} };
    const faultsBefore = faults.length;
    for (const [index, cell] of cells.entries()) {
      const heading = header.cells[index];
      try {
        if (cell && heading === undefined) {
          throw new Refusal('bad_request', 'is past the last column; put quotes round a cell that holds the delimiter');
        }
        readers[index]?.(cell, user, order);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const value = JSON.stringify(cell.slice(0, 80));
        faults.push({ line, message: `${heading ?? 'The cell'} ${value} ${error.message}.` });
      }
    }
    if (faults.length > faultsBefore) continue;
    if (user.email) lines.push(user);
    else faults.push({ line, message: 'There is no email; add it, or remove the line.' });
  }
  return { lines, faults, warnings: ignoredColumns(header.cells.filter((cell) => cell && !columnOf(cell))) };
}
