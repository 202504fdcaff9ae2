import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { packagePath } from '../../src/runtime/package.ts';

/** For the few tests that need dist/: those of the console, and of the package as a program imports it. */
export const buildPackage = () =>
  promisify(execFile)(process.execPath, ['scripts/build.js'], { cwd: packagePath('.') });
