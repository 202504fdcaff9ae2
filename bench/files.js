// Times the reading of files for search, each in the confined process that the server uses, and shows that process's
// peak memory, which only Linux reports. Run: node bench/files.js FILE...
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { convertersOf } from '../src/documents/converters.ts';
import { Office } from '../src/documents/office.ts';
import { Tesseract } from '../src/documents/tesseract.ts';
import { ConfinedProcess } from '../src/runtime/confined-process.ts';

const programs = { office: new Office(undefined), tesseract: new Tesseract(undefined, 'eng') };
const services = { ...convertersOf(programs, 'slow'), declaration: async () => ({}) };
const worker = new URL('../src/search/extract-worker.ts', import.meta.url).pathname;

function peakMegabytes() {
  const [pid] = execFileSync('pgrep', ['-nP', String(process.pid), '-f', 'extract-worker'], { encoding: 'utf8' }).split(
    '\n',
  );
  return Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);
}

const rows = [];
for (const path of process.argv.slice(2)) {
  const bytes = readFileSync(path);
  const reader = new ConfinedProcess(worker, { seconds: 60, megabytes: 1024 });
  await reader.call(undefined, [Buffer.from('The first call starts the process.')]);
  const start = performance.now();
  const { fault, status = fault, reason, passages = [] } = await reader.call(undefined, [bytes], services);
  const ms = Math.round(performance.now() - start);
  const characters = passages.reduce((sum, { text }) => sum + text.length, 0);
  const kilobytes = Math.round(bytes.length / 1024);
  rows.push({
    file: basename(path),
    kilobytes,
    ms,
    megabytes: fault ? null : peakMegabytes(),
    characters,
    status: reason ?? status,
  });
  reader.close();
}
console.table(rows);
