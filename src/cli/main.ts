#!/usr/bin/env node
import { Command } from 'commander';
import { StartError } from '../model/problem.ts';
import { VERSION } from '../runtime/package.ts';
import { Failure } from './client/failure.ts';
import { warn } from './client/terminal.ts';
import { answerCommand } from './commands/answer.ts';
import { archiveCommands } from './commands/archive.ts';
import { auditCommand } from './commands/audit.ts';
import { authoringCommands } from './commands/authoring/index.ts';
import { backupCommands } from './commands/backup.ts';
import { demoCommand } from './commands/demo.ts';
import { doctorCommand } from './commands/doctor.ts';
import { eraseCommand } from './commands/erase.ts';
import { listCommand } from './commands/list.ts';
import { mailboxCommand } from './commands/mailbox.ts';
import { outboxCommands } from './commands/outbox.ts';
import { publishCommand } from './commands/publish.ts';
import { receiptCommand } from './commands/receipt.ts';
import { replyCommand } from './commands/reply.ts';
import { serveCommand } from './commands/serve.ts';
import { showCommand } from './commands/show.ts';
import { signInCommand } from './commands/sign-in.ts';
import { submitCommand } from './commands/submit.ts';
import { tokenCommand } from './commands/token.ts';
import { transitionCommand } from './commands/transition.ts';
import { usersCommand } from './commands/users.ts';

// Every command's file is loaded at every start, so each imports what is heavy only when it runs.
const program = new Command('buckslip')
  .description('A workflow engine over stored messages: write an action table, approve by mail, read the audit trail.')
  .version(VERSION)
  .helpCommand(false)
  .commandsGroup('Run:')
  .addCommand(serveCommand())
  .addCommand(demoCommand())
  .addCommand(signInCommand())
  .addCommand(doctorCommand());
for (const command of backupCommands()) program.addCommand(command);
program
  .commandsGroup('Work with a server:')
  .addCommand(publishCommand())
  .addCommand(submitCommand())
  .addCommand(listCommand())
  .addCommand(showCommand())
  .addCommand(answerCommand())
  .addCommand(transitionCommand())
  .addCommand(auditCommand())
  .addCommand(receiptCommand())
  .addCommand(eraseCommand())
  .addCommand(tokenCommand())
  .addCommand(usersCommand());
for (const command of [...outboxCommands(), ...archiveCommands()]) program.addCommand(command);
program
  .commandsGroup('Try mail in local mode:')
  .addCommand(mailboxCommand())
  .addCommand(replyCommand())
  .commandsGroup('Write and change tables:');
for (const command of authoringCommands()) program.addCommand(command);

// A reader such as `head` has had enough.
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
