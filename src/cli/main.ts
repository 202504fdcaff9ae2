#!/usr/bin/env node
import { Command } from 'commander';
import { StartError } from '../model/problem.ts';
import { Failure } from './client/failure.ts';
import { serveCommand } from './commands/serve.ts';

const program = new Command('buckslip').addCommand(serveCommand());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Failure || error instanceof StartError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
