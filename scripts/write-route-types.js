// Gives the console the types of all routes, from the schemas of the built server.
import { writeFileSync } from 'node:fs';
import { describeRoutes } from '../src/api/routes/index.ts';
import { spell } from './spell-type.js';

const typeOf = (schema, otherwise) => (typeof schema === 'object' ? spell(schema) : otherwise);

const entries = describeRoutes().map(({ method, path, summary, query, body, response }) => {
  const params = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => `${name}: string`);
  return `/** ${summary.replaceAll('*/', '*\\/')} */
'${method.toUpperCase()} ${path.replace('/api', '')}': {
  params: ${params.length > 0 ? `{ ${params.join('; ')} }` : 'never'};
  query: ${typeOf(query, 'never')};
  body: ${typeOf(body, 'never')};
  response: ${typeOf(response, 'null')};
};`;
});

writeFileSync('web/src/api/routes.generated.ts', `export interface Routes {\n${entries.join('\n')}\n}\n`);
