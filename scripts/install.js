// Installs the packages, unless those of the lock file are all there. It is run by npm, which names itself.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** npm's record of what it installed. It is written last, so an interrupted install leaves none. */
const RECORD = 'node_modules/.package-lock.json';

const packagesIn = (file) => JSON.parse(readFileSync(file, 'utf8')).packages;

const installed = existsSync(RECORD) ? packagesIn(RECORD) : {};
const isMissing = ([path, { version, optional }]) =>
  path !== '' && !optional && (installed[path]?.version !== version || !existsSync(path));

if (Object.entries(packagesIn('package-lock.json')).some(isMissing)) {
  console.error("Installing Buckslip's packages...");
  const install = [process.env.npm_execpath, 'ci', '--include=dev', '--no-audit', '--no-fund'];
  if (spawnSync(process.execPath, install, { stdio: 'inherit' }).status !== 0) process.exit(1);
}
