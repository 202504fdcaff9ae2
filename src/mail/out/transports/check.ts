import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { isLoopback } from '../../../model/address.ts';
import { checkLogin } from '../../../model/login.ts';
import { Refusal, type Finding } from '../../../model/problem.ts';
import { describeFindings, listOf, suggest } from '../../../model/schema.ts';
import { BUILT_IN, type TransportDoc, type TransportRule } from './configuration.ts';
import { dkimFindings } from './dkim.ts';

type Docs = ReadonlyMap<string, TransportDoc>;

const CHANNEL_KEYS = ['connections', 'rate', 'dkim'];
const KEYS: Record<TransportDoc['type'], string[]> = {
  smtp: ['host', 'port', 'tls', 'ca', 'login', ...CHANNEL_KEYS],
  sendmail: CHANNEL_KEYS,
  maildir: CHANNEL_KEYS,
  discard: CHANNEL_KEYS,
  classifier: ['rules'],
};
/** Failover can try every path through the classifiers, so both are bounded. */
const [MAX_DEPTH, MAX_CHOICES] = [5, 5];

const namesIn = (doc: TransportDoc | undefined): string[] => doc?.rules?.flatMap(({ use }) => use) ?? [];

/** Refuses a transport that cannot work, is not safe, or would send mail round in circles among the `stored` ones. */
export function checkTransport(name: string, doc: TransportDoc, stored: Docs): void {
  if (name === BUILT_IN) throw new Refusal('conflict', `"${BUILT_IN}" is set by BUCKSLIP_SMTP_URL. Use another name.`);
  const all = new Map(stored).set(name, doc);
  const problems = [
    ...Object.keys(doc)
      .filter((key) => !['type', 'description', ...KEYS[doc.type]].includes(key))
      .map((key) => ({ path: `/${key}`, message: `is no setting of the type "${doc.type}"; remove it` })),
    ...(doc.type === 'smtp' ? smtpFindings(doc) : []),
    ...(doc.type === 'classifier' ? ruleFindings(doc.rules, [BUILT_IN, ...all.keys()]) : []),
    ...dkimFindings(doc.dkim ?? {}),
    ...nestingFindings(name, all),
  ];
  if (problems.length) throw new Refusal('bad_request', `${describeFindings(problems)}.`, { problems });
  if (doc.login) checkLogin(doc.login);
}

export function checkUnused(name: string, stored: Docs): void {
  const users = [...stored].filter(([, doc]) => namesIn(doc).includes(name)).map(([user]) => `"${user}"`);
  if (users.length)
    throw new Refusal('conflict', `"${name}" is in the rules of ${users.join(', ')}. Change them first.`);
}

function* smtpFindings({ host, tls, ca, login }: TransportDoc): Generator<Finding> {
  if (!host) yield { path: '/host', message: 'is required' };
  else if (host.includes(':') && !isIP(host))
    yield { path: '/host', message: 'cannot hold a port; put that in "port"' };
  else if (tls === 'none' && login && !isLoopback(host)) {
    yield { path: '/tls', message: 'cannot be "none" with a login, which anyone on the way could read' };
  }
  if (ca === undefined) return;
  if (tls === 'none') yield { path: '/ca', message: 'is of no use without TLS' };
  if (!isCertificate(ca)) yield { path: '/ca', message: 'must be certificates as PEM' };
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0;
  } catch {
    return false;
  }
}

function* ruleFindings(rules: TransportRule[] | undefined, known: string[]): Generator<Finding> {
  if (!rules) return yield { path: '/rules', message: 'is required' };
  for (const [index, { use, ...conditions }] of rules.entries()) {
    const [path, names] = [`/rules/${index}`, listOf(use)];
    const [isLast, takesAll] = [index === rules.length - 1, Object.keys(conditions).length === 0];
    if (isLast && !takesAll)
      yield { path, message: 'leaves other mail nowhere to go; add a last rule with only "use"' };
    if (takesAll && !isLast) yield { path, message: 'takes all mail, so it must be the last rule' };
    if ((conditions.minBytes ?? 0) > (conditions.maxBytes ?? Infinity)) {
      yield { path: `${path}/minBytes`, message: 'is more than maxBytes' };
    }
    if (names.length === 0 || names.length > MAX_CHOICES) {
      yield { path: `${path}/use`, message: `must name from 1 to ${MAX_CHOICES} transports` };
    }
    for (const name of names.filter((one) => !known.includes(one))) {
      yield { path: `${path}/use`, message: `names no transport: "${name}"; ${suggest(name, known)}` };
    }
  }
}

/** The stored transports have no circle, so any circle passes through `name`. */
function nestingFindings(name: string, all: Docs): Finding[] {
  const longest = new Map<string, string[]>();
  let circle: string[] | undefined;
  function chainFrom(start: string, above: string[]): string[] {
    if (above.includes(start)) circle ??= [...above, start];
    if (circle || !all.get(start)?.rules) return [];
    if (!longest.has(start)) {
      const chains = namesIn(all.get(start)).map((next) => chainFrom(next, [...above, start]));
      longest.set(start, [start, ...chains.reduce((a, b) => (b.length > a.length ? b : a), [])]);
    }
    return longest.get(start) ?? [];
  }
  const tooDeep = [name, ...all.keys()].map((start) => chainFrom(start, [])).find(({ length }) => length > MAX_DEPTH);
  if (circle) return [{ path: '/rules', message: `would send mail in a circle: ${circle.join(' → ')}` }];
  const message = `would nest more than ${MAX_DEPTH} classifiers: ${tooDeep?.join(' → ')}`;
  return tooDeep ? [{ path: '/rules', message }] : [];
}
