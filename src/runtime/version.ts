import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('buckslip/package.json') as { version: string };
