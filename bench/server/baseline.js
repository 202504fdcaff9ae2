// What a team would write by hand: express, an XState machine, and one transaction for each event on raw pg.
// It has no sign-in, sandbox, rights or hash chain.
import { randomUUID } from 'node:crypto';
import express from 'express';
import pg from 'pg';
import { createMachine, initialTransition, transition } from 'xstate';

const claim = createMachine({
  initial: 'Pending',
  context: ({ input }) => input,
  states: {
    Pending: { on: { answer: { guard: ({ event }) => event.approved === true, target: 'Approved' } } },
    Approved: { type: 'final' },
  },
});

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 8 });
await pool.query(`
  CREATE TABLE claims (id uuid PRIMARY KEY, state text NOT NULL, context jsonb NOT NULL);
  CREATE TABLE history (seq bigserial PRIMARY KEY, claim uuid NOT NULL, at timestamptz DEFAULT now(), event jsonb);
  CREATE INDEX ON history (claim);
  CREATE TABLE letters (seq bigserial PRIMARY KEY, claim uuid NOT NULL, recipient text, state text)`);

const STATEMENTS = {
  add: 'INSERT INTO claims VALUES ($1, $2, $3)',
  lock: 'SELECT state, context FROM claims WHERE id = $1 FOR UPDATE',
  move: 'UPDATE claims SET state = $2 WHERE id = $1',
  note: 'INSERT INTO history (claim, event) VALUES ($1, $2)',
  mail: 'INSERT INTO letters (claim, recipient, state) VALUES ($1, $2, $3)',
};

async function apply(id, event, step) {
  const client = await pool.connect();
  const run = (name, ...values) => client.query({ name, text: STATEMENTS[name], values });
  try {
    await client.query('BEGIN');
    const { value: state, context } = await step(run);
    await run('note', id, event);
    await run('mail', id, context.fields.approver, state);
    await client.query('COMMIT');
    client.release();
    return { id, state };
  } catch (error) {
    client.release(error);
    throw error;
  }
}

const app = express().disable('etag').use(express.json());
app.post('/api/folders/claims/items', async ({ body }, response) => {
  const id = randomUUID();
  const answer = await apply(id, body, async (run) => {
    const [snapshot] = initialTransition(claim, body);
    await run('add', id, snapshot.value, snapshot.context);
    return snapshot;
  });
  response.status(201).json(answer);
});
app.post('/api/items/:id/transitions', async ({ params: { id }, body }, response) => {
  const answer = await apply(id, body, async (run) => {
    const [{ state, context }] = (await run('lock', id)).rows;
    const [snapshot] = transition(claim, claim.resolveState({ value: state, context }), {
      type: 'answer',
      ...body.fields,
    });
    await run('move', id, snapshot.value);
    return snapshot;
  });
  response.json(answer);
});
app.get('/healthz', (_request, response) => response.json({ ok: true }));
app.listen(Number(process.env.BUCKSLIP_PORT), '127.0.0.1');
