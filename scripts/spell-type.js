/** A JSON Schema as a TypeScript type. `typeOf` spells its parts. */
export function spell(schema, typeOf = (part) => spell(part)) {
  const branches = schema['x-anyOf'] ?? schema.anyOf;
  if (branches) return branches.map((branch) => typeOf(branch)).join(' | ');
  if ('const' in schema) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array') return `(${typeOf(schema.items)})[]`;
  if (schema.type !== 'object') return schema.type === 'integer' ? 'number' : (schema.type ?? 'unknown');

  const keys = Object.entries(schema.properties ?? {}).map(([key, inner]) => {
    const comment = inner.description ? `/** ${inner.description.replaceAll('*/', '*\\/')} */\n` : '';
    return `${comment}${JSON.stringify(key)}${schema.required?.includes(key) ? '' : '?'}: ${typeOf(inner)};`;
  });
  const [values = {}] = Object.values(schema.patternProperties ?? {});
  return keys.length
    ? `{ ${keys.join(keys.join('').includes('/**') ? '\n' : ' ')} }`
    : `Record<string, ${typeOf(values)}>`;
}
