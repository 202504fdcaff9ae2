import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { messageOf } from '../../model/problem.ts';
import { prepareCluster, prepareDataFolder } from './data-folder.ts';
import { createMaintenance, startPostgres } from './durable-postgres.ts';
import { sendBytes, type WorkerCommand, type WorkerReport } from './embedded.ts';
import { lockFolder } from './folder-lock.ts';

const parent = parentPort!;
const dataDir = workerData as string;
const report = (what: WorkerReport) => parent.postMessage(what);

/** In a worker, `process.exit` ends only the thread, and no `catch` on the way up can stop it. */
function die(message: string): never {
  report({ kind: 'fatal', message });
  process.exit(1);
}
process.on('uncaughtException', (error) => die(messageOf(error)));

prepareDataFolder(dataDir);
const unlock = await lockFolder(dataDir);
const postgres = await startPostgres(await prepareCluster(dataDir), die);
const maintain = createMaintenance(postgres, (message) => report({ kind: 'warning', message }));

// Nothing overlaps: PostgreSQL runs synchronously, so each task ends before the thread takes its next message.
parent.on('message', (command: WorkerCommand) => void (command === 'stop' ? stop() : serve(command)));
report({ kind: 'ready' });

async function serve(port: MessagePort): Promise<void> {
  // Every connection gets the same session, which the last one may have left in any state.
  await postgres.query('rollback');
  await postgres.query('discard all');
  port.on('message', (request: ArrayBuffer) => void answer(port, request));
}

async function answer(port: MessagePort, request: ArrayBuffer): Promise<void> {
  sendBytes(port, await postgres.exchange(new Uint8Array(request)));
  await maintain();
}

async function stop(): Promise<void> {
  await postgres.close();
  unlock();
  process.exit(0);
}
