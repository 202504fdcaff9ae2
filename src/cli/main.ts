#!/usr/bin/env node
import { Command } from 'commander';
import { StartError } from '../model/problem.ts';
import { VERSION } from '../runtime/package.ts';
import { archiveCommands, backupCommands } from './commands/archive.ts';
import { auditCommand, receiptCommand } from './commands/audit.ts';
import { doctorCommand, reindexCommand } from './commands/doctor.ts';
import { eraseCommand, itemCommands } from './commands/items.ts';
import { listsCommand } from './commands/lists.ts';
import { mailboxCommand, replyCommand } from './commands/mailbox.ts';
import { outboxCommand } from './commands/outbox.ts';
import { demoCommand, serveCommand } from './commands/serve.ts';
import { authoringCommands, publishCommand } from './commands/tables.ts';
import { signInCommand, tokenCommand, usersCommand } from './commands/users.ts';
import { Failure, warn } from './terminal.ts';

// The files imported above are loaded at every start, so they import anything heavy only when their command runs.
const GROUPS = {
  'Run:': [serveCommand(), demoCommand(), signInCommand(), doctorCommand(), reindexCommand(), ...backupCommands()],
  'Work with a server:': [
    publishCommand(),
    ...itemCommands(),
    auditCommand(),
    receiptCommand(),
    eraseCommand(),
    tokenCommand(),
    usersCommand(),
    listsCommand(),
    outboxCommand(),
    ...archiveCommands(),
  ],
  'Try mail in local mode:': [mailboxCommand(), replyCommand()],
  'Write and change tables:': authoringCommands(),
};

const program = new Command('buckslip')
  .description('A workflow engine over stored messages: write an action table, approve by mail, read the audit trail.')
  .version(VERSION)
  .helpCommand(false);
for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const command of commands) program.addCommand(command);
}

// A reader such as `head` may close the pipe early, which is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof Failure) warn(error.lines);
  else if (error instanceof StartError) warn([error.message]);
  else throw error;
  process.exitCode = 1;
}
