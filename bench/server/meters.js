// Memory and CPU time are read from /proc, so these need Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

/** Resident now, or with `VmHWM` at its peak. Undefined once the process has ended. */
export function megabytesOf(pid, kind = 'VmRSS') {
  try {
    return new RegExp(`${kind}:\\s+(\\d+)`).exec(read(pid, 'status'))[1] / 1024;
  } catch {
    return undefined;
  }
}

/** How far a process's peak rises above what it held before the work. */
export async function megabytesAdded(pid, work) {
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const before = megabytesOf(pid);
  await work();
  return megabytesOf(pid, 'VmHWM') - before;
}

export function cpuSecondsOf(pid) {
  const [user, system] = read(pid, 'stat').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

export function percentiles(times, names = ['p50', 'p99']) {
  const sorted = Float64Array.from(times).sort();
  return Object.fromEntries(names.map((name) => [name, sorted[Math.floor((sorted.length * name.slice(1)) / 100)]]));
}

/** The most that was held in the first, second and last third of the time. */
export const byThirds = (samples) =>
  [0, 1, 2]
    .map((n) => Math.round(Math.max(...samples.slice((n * samples.length) / 3, ((n + 1) * samples.length) / 3))))
    .join(', ');

/** Runs the real command, and gives its time and the memory of it and of the server meanwhile. */
export async function runCommand(args, options, serverPid) {
  const start = performance.now();
  const child = spawn(process.execPath, [MAIN, ...args], { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
  const [own, server] = [[], []];
  const sampling = setInterval(() => {
    own.push(megabytesOf(child.pid) ?? 0);
    server.push(megabytesOf(serverPid) ?? 0);
  }, 100);
  const [code] = await once(child, 'exit').finally(() => clearInterval(sampling));
  if (code !== 0) throw new Error(`buckslip ${args.join(' ')} failed`);
  const memory = `MB by thirds: command ${byThirds(own)}${serverPid ? `; server ${byThirds(server)}` : ''}`;
  return { seconds: (performance.now() - start) / 1000, memory };
}
