// `npm start`: installs and builds what is missing or stale, and serves the samples.
import './install.js';
import './build.js';

// npm passes a signal on to its shell, which on some systems ends without passing it on to us.
const shell = process.ppid;
setInterval(() => process.ppid !== shell && process.emit('SIGTERM', 'SIGTERM'), 500).unref();

process.argv.splice(2, 0, 'serve', '--samples');
await import('../dist/src/cli/main.js');
