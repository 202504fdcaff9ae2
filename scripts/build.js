// Builds the server and the console into dist/, unless what is there was made from these very sources.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const COMPILER = 'node_modules/typescript/bin/tsc';
const BUNDLER = 'node_modules/vite/bin/vite.js';
const GENERATED = ['src/client/types.generated.ts', 'web/src/api/routes.generated.ts'];
const STAMP = 'dist/.sources';
const LOCK = 'dist/.building';
const ABANDONED_AFTER_MS = 60_000;

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file).isFile())
    .sort((a, b) => a.localeCompare(b));
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const sources = readJson('tsconfig.json')
  .include.flatMap(filesIn)
  .filter((file) => file.endsWith('.ts'));
const compiled = sources
  .filter((file) => !file.endsWith('.d.ts'))
  .map((file) => join('dist', `${file.slice(0, -3)}.js`));
const outputs = [STAMP, ...GENERATED, 'dist/web/index.html', ...compiled];

// By content, since a checkout or a copy sets file times at will.
const hash = createHash('sha256');
for (const file of ['tsconfig.json', 'package.json', ...sources, ...filesIn('scripts'), ...filesIn('web')]) {
  if (!file.endsWith('.generated.ts')) hash.update(file).update(readFileSync(file));
}
const fingerprint = hash.digest('hex');

function unlock() {
  process.off('exit', unlock);
  rmSync(LOCK, { recursive: true, force: true });
}

function run(...command) {
  // Under jest it is "test", for which the console would get React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  if (spawnSync(process.execPath, command, { stdio: 'inherit', env }).status !== 0) process.exit(1);
}

function build() {
  if (!existsSync(COMPILER)) {
    console.error('Buckslip must be built first, which needs TypeScript. Run: npm ci --include=dev');
    process.exit(1);
  }
  console.error('Building Buckslip...');
  rmSync(STAMP, { force: true });
  run('scripts/write-api-types.js');
  run(COMPILER);

  // The compiler leaves behind what it made of files that are gone.
  for (const file of filesIn('dist').filter((name) => /\.(js|js\.map|d\.ts)$/.test(name))) {
    if (!existsSync(relative('dist', file).replace(/\.(js|js\.map|d\.ts)$/, '.ts'))) rmSync(file);
  }
  run(BUNDLER, 'build', 'web');
  chmodSync(readJson('package.json').bin.buckslip, 0o755);
  writeFileSync(STAMP, fingerprint);
}

const isCurrent = () => outputs.every((file) => existsSync(file)) && readFileSync(STAMP, 'utf8') === fingerprint;

// Two test processes may want the build at once. Only the one that makes the lock's folder builds.
while (!isCurrent()) {
  if (mkdirSync(LOCK, { recursive: true })) {
    process.on('exit', unlock);
    build();
    unlock();
    break;
  }
  const lockedAt = statSync(LOCK, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  if (Date.now() - lockedAt > ABANDONED_AFTER_MS) unlock();
  await sleep(100);
}
