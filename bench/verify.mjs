// Fills a fresh database with audit entries, then times sealing and verifying them.
// Usage: node bench/verify.mjs [ENTRIES]. With TEST_DATABASE_URL it uses that empty database.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import pino from 'pino';
import { v7 as uuid } from 'uuid';
import { contentHash, progressHash } from '../src/audit/item-hashes.ts';
import { EMPTY_CHAIN, endOf, linkTo } from '../src/audit/chain.ts';
import { Sealer } from '../src/audit/sealer.ts';
import { verifyAudit } from '../src/audit/verify.ts';
import { changesBetween } from '../src/engine/content.ts';
import { newItem } from '../src/engine/events/edit.ts';
import { openDatabase } from '../src/store/database/open.ts';
import { Writes } from '../src/store/commit.ts';

const ENTRIES = Number(process.argv[2] ?? 200_000);
const STATES = ['Pending', 'Pending', 'Checked', 'Approved'];
const sealer = new Sealer(randomUUID());
const workflow = { name: 'claims', version: 1 };

/** A claim that is submitted, corrected and moved on twice. The entries of many claims are interleaved. */
function addClaims(writes, count) {
  const [folder, actor, now] = [{ name: 'claims', workflow }, { email: 'ann@example.com' }, Date.now()];
  const claims = Array.from({ length: count }, (_, n) => {
    const fields = { amount: n, currency: 'EUR', purpose: 'Customer visit' };
    const content = { subject: `Train fare ${n}`, textHash: null, htmlHash: null, fields, attachments: [] };
    return { item: newItem({ folder, now }, { itemId: uuid(), actor, content }), before: null, chain: EMPTY_CHAIN };
  });
  for (const [step, to] of STATES.entries()) {
    for (const claim of claims) {
      const { item: old, before } = claim;
      const item = { ...old, state: to, fields: step === 1 ? { ...old.fields, amount: 84 } : old.fields };
      const credential = { kind: 'token', id: randomUUID(), issuedBy: actor.email };
      const details = {
        workflow,
        credential,
        changes: changesBetween(before, item),
        version: step + 1,
        contentHash: contentHash(item),
        progress: { before: before ? progressHash(before) : undefined, after: progressHash(item) },
      };
      const facts = { at: item.createdAt, itemId: item.id, folder: 'claims', actor: actor.email, row: 'Next' };
      const entry = {
        ...facts,
        event: step ? 'onChange' : 'onCreate',
        from: old.state,
        to,
        result: 'applied',
        details,
      };
      const link = linkTo(item.id, claim.chain, entry, randomUUID(), sealer);
      writes.add('auditEntries', link);
      Object.assign(claim, { item, before: item, chain: endOf(link) });
    }
  }
  for (const { item, chain } of claims) writes.add('items', { ...item, audience: [], lists: [], ...chain, doc: item });
}

/** CPU time is that of this process: with a database server, the server's share is not in it. */
async function measure(name, db, work) {
  const [waits, cpu, start] = [[], process.cpuUsage(), performance.now()];
  let [heap, isDone] = [0, false];
  const watching = (async () => {
    for (; !isDone; await pause(20)) {
      const asked = performance.now();
      await db.raw('SELECT 1');
      waits.push(performance.now() - asked);
      heap = Math.max(heap, process.memoryUsage().heapUsed);
    }
  })();
  const result = await work().finally(() => (isDone = true));
  const [{ user, system }, ms] = [process.cpuUsage(cpu), performance.now() - start];
  await watching;
  waits.sort((a, b) => a - b);
  const rate = (seconds) => Math.round(ENTRIES / seconds).toLocaleString('en');
  console.log(
    `${name}: ${rate(ms / 1000)} entries/s, ${rate((user + system) / 1e6)} per CPU second, peak heap ${Math.round(heap / 2 ** 20)} MB; ` +
      `a live query waited ${waits[waits.length >> 1].toFixed(0)} ms (median), ${waits.at(-1).toFixed(0)} ms at most`,
  );
  return result;
}

const dataDir = await mkdtemp(join(tmpdir(), 'buckslip-bench-'));
const url = process.env.TEST_DATABASE_URL;
const { knex: db, close } = await openDatabase({ url, dataDir, log: pino({ level: 'error' }), onFatal: console.error });
try {
  for (let written = 0; written < ENTRIES; written += 2000) {
    const writes = new Writes();
    addClaims(writes, Math.min(2000, ENTRIES - written) / STATES.length);
    await writes.commit(db);
  }
  await measure('seal', db, () => sealer.catchUp({ db, clock: Date.now }));
  const { ok, entries, problems } = await measure('verify', db, () => verifyAudit(db, sealer));
  if (!ok || entries !== ENTRIES) throw new Error(`${entries} entries, with ${JSON.stringify(problems[0])}`);
} finally {
  await close();
  await rm(dataDir, { recursive: true });
}
