import type { Static } from 'typebox';
import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { sameJson, type JsonObject } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import { checker, describeFindings } from '../model/schema.ts';
import { newUser, UserSchema, type Actor, type User } from '../model/user.ts';
import { findUsers } from '../store/users.ts';
import { findConflicts, storeUsers } from './users.ts';

const MAX_FAULTS_SHOWN = 100;

/** What one line of a file says of a user. What it leaves out stays as it is stored. */
export interface UserLine {
  line: number;
  email: string;
  given: Omit<Static<typeof UserSchema>, 'delegate'>;
  /** A null clears that part of the delegation. */
  delegate: Partial<Record<'to' | 'from' | 'until', string | null>>;
}

export interface LineFault {
  line: number;
  message: string;
}

const checkUser = checker(UserSchema);

export function refuseFile(faults: LineFault[]): never {
  const first = faults.toSorted((a, b) => a.line - b.line).slice(0, MAX_FAULTS_SHOWN);
  const problems = first.map(({ line, message }) => ({ path: '/csv', message: `line ${line}: ${message}` }));
  const summary = faults.length === 1 ? problems[0]?.message : `the file has ${faults.length} problems.`;
  throw new Refusal('bad_request', `Nothing was imported: ${summary}`, { problems });
}

function delegationAfter({ delegate }: UserLine, stored: User | undefined): User['delegate'] {
  // The dates of one person's delegation say nothing of another's.
  const kept = delegate.to === undefined || delegate.to === stored?.delegate?.to ? stored?.delegate : undefined;
  const { to, from, until } = { ...kept, ...delegate };
  if (to) return { to, from: from ?? undefined, until: until ?? undefined };
  if (from || until) throw new Refusal('bad_request', 'There are dates for a delegate, but no delegate; name one.');
  return null;
}

/** A heading in another letter case updates the stored property, so that the user does not end up with both. */
function propertiesAfter({ given }: UserLine, stored: JsonObject): JsonObject {
  const properties = new Map(Object.entries(stored));
  const spellings = new Map([...properties.keys()].map((name) => [name.toLowerCase(), name]));
  for (const [heading, value] of Object.entries(given.properties ?? {})) {
    const name = properties.has(heading) ? heading : (spellings.get(heading.toLowerCase()) ?? heading);
    if (value === null) properties.delete(name);
    else properties.set(name, value);
  }
  return Object.fromEntries(properties);
}

function userAfter(line: UserLine, stored: User | undefined): User {
  const { email, ...before } = stored ?? newUser(line.email, {});
  const properties = propertiesAfter(line, before.properties);
  const delegate = delegationAfter(line, stored);
  const { value, findings } = checkUser({ ...before, ...line.given, properties, delegate });
  if (findings) throw new Refusal('bad_request', describeFindings(findings));
  // The round trip drops undefined values, so that the result can be compared with the stored user.
  return JSON.parse(JSON.stringify(newUser(email, value))) as User;
}

async function plan(work: AdminWork, lines: UserLine[], earlier: LineFault[]) {
  const named = lines.flatMap(({ email, given }) => (given.manager ? [email, given.manager] : email));
  const found = await findUsers(work.trx, [...new Set(named)]);
  const [faults, lineOf] = [[...earlier], new Map<string, number>()];
  const [created, updated]: [User[], User[]] = [[], []];
  for (const one of lines) {
    const { line, email } = one;
    const stored = found.get(email)?.email === email ? found.get(email) : undefined;
    try {
      if (lineOf.has(email)) throw new Refusal('conflict', `${email} is also on line ${lineOf.get(email)}; keep one.`);
      lineOf.set(email, line);
      const user = userAfter(one, stored);
      if (!sameJson(user, stored)) (stored ? updated : created).push(user);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push({ line, message: error.message });
    }
  }
  const changed = [...created, ...updated];
  for (const { email, message } of await findConflicts(work, changed)) {
    faults.push({ line: lineOf.get(email) ?? 0, message });
  }
  if (faults.length) refuseFile(faults);
  const known = new Set([...found.keys(), ...changed.flatMap(({ email, aliases }) => [email, ...aliases])]);
  return { created, updated, unknownManagers: [...new Set(named)].filter((address) => !known.has(address)) };
}

/** Stores all of the lines or none. `faults` are those found in reading the file, so that one refusal names all. */
export function importUsers(
  parts: AdminParts,
  actor: Actor,
  { lines, faults }: { lines: UserLine[]; faults: LineFault[] },
  dryRun: boolean,
) {
  return administer(parts, actor, async (work) => {
    const { created, updated, unknownManagers } = await plan(work, lines, faults);
    if (!dryRun) await storeUsers(work, [...created, ...updated]);
    return {
      created,
      updated,
      unchanged: lines.length - created.length - updated.length,
      warnings: unknownManagers.map((address) => `The manager ${address} has no account.`),
    };
  });
}
