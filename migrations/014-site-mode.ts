import type { Knex } from 'knex';

// The site's settings now say whether it is a trial, and whether it has BUCKSLIP_SMTP_URL. Until now they held only
// how senders are verified, so this fills in what the data proves. What it cannot prove, the next start records.
const SCHEMA = `
WITH facts AS (
  SELECT
    -- A Maildir does not answer with an SMTP code.
    EXISTS (SELECT FROM outbox WHERE transport = 'builtin' AND attempts::text LIKE '%"reply": "250%') AS has_relayed,
    -- This transport may have taken the place of BUCKSLIP_SMTP_URL since.
    EXISTS (SELECT FROM configurations WHERE kind = 'transport' AND name = 'default') AS has_default
)
UPDATE site SET settings = (settings::jsonb || jsonb_strip_nulls(jsonb_build_object(
  'isTrial', CASE WHEN has_relayed OR settings #>> '{senderPolicy,mode}' <> 'token' THEN false END,
  'hasSmtpUrl', CASE WHEN has_relayed AND NOT has_default THEN true END
)))::json
FROM facts;
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
