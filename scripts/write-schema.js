// Writes schemas/table.schema.json from the compiled model. Run it after changing src/model/table.ts.
import { writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { tableJsonSchema } from '../src/authoring/table-schema.ts';

const filepath = 'schemas/table.schema.json';
writeFileSync(
  filepath,
  await format(JSON.stringify(tableJsonSchema()), { ...(await resolveConfig(filepath)), filepath }),
);
