import { globSync } from 'node:fs';
import { dirname } from 'node:path';
import { defineConfig, type OxlintOverride } from 'oxlint';

const CORE = ['model', 'runtime', 'replies', 'engine', 'sandbox', 'store', 'audit', 'sinks'];
const BASE = [...CORE, 'administration'];
const FEATURES = {
  mail: BASE,
  documents: ['model', 'runtime', 'replies', 'mail/mime'],
  people: [...BASE, 'mail'],
  search: [...BASE, 'mail', 'documents'],
  archive: [...BASE, 'mail', 'documents'],
  operations: [...BASE, 'mail', 'documents'],
  lists: BASE,
  authoring: [...BASE, 'mail', 'archive', 'lists'],
  connections: BASE,
  observers: BASE,
  retention: BASE,
  backup: BASE,
};
const BELOW_API = [...BASE, ...Object.keys(FEATURES)];

/** What each folder of src may import. docs/architecture.md says what the folders are for. */
const MAY_IMPORT: Record<string, string[]> = {
  model: [],
  runtime: ['model'],
  replies: ['model'],
  engine: ['model', 'replies'],
  sandbox: ['model', 'runtime', 'engine'],
  store: ['model', 'runtime'],
  audit: ['model', 'runtime', 'store'],
  sinks: CORE,
  administration: CORE,
  ...FEATURES,
  api: BELOW_API,
  client: ['model'],
  server: [...BELOW_API, 'api', 'client'],
  cli: [...BELOW_API, 'api', 'client', 'server'],
};
const PURE = ['model', 'replies', 'engine'];

/** Imports are relative, so each directory needs a pattern for its own depth. */
function directionsOf(directory: string): OxlintOverride {
  const [, folder = '', ...below] = directory.split('/');
  const allowed = MAY_IMPORT[folder] ?? [];
  const src = '../'.repeat(below.length + 1);
  const patterns: object[] = [
    {
      group: [`${src}*/**`, ...['..', ...allowed].map((other) => `!${src}${other}/**`)],
      message: `${folder} may import: ${allowed.join(', ') || 'nothing of ours'}.`,
    },
  ];
  if (folder !== 'store') patterns.push({ regex: '^(knex|pg)$', message: 'SQL belongs in the store.' });
  if (PURE.includes(folder)) patterns.push({ regex: '^(node:|express$|nodemailer)', message: 'This does no I/O.' });
  if (folder === 'client') patterns.push({ regex: '^[^.]', message: 'The client needs nothing but fetch.' });
  return { files: [`${directory}/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const directories = new Set(globSync('src/*/**/*.ts').map((file) => dirname(file).replaceAll('\\', '/')));

export default defineConfig({
  plugins: ['typescript', 'import', 'oxc', 'unicorn'],
  categories: { correctness: 'error' },
  ignorePatterns: ['dist'],
  rules: {
    eqeqeq: 'error',
    'no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    'unicorn/no-useless-spread': 'off',
    'prefer-const': 'error',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'typescript/no-explicit-any': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
  },
  overrides: [
    ...[...directories].map(directionsOf),
    {
      files: ['web/**'],
      plugins: ['react'],
      rules: { 'react/rules-of-hooks': 'error', 'react/no-danger': 'error' },
    },
    {
      files: ['test/**'],
      env: { jest: true },
      rules: {
        'typescript/no-explicit-any': 'off',
        'typescript/no-misused-promises': 'off',
        'typescript/require-array-sort-compare': 'off',
      },
    },
  ],
});
