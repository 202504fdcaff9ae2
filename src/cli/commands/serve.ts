import { Command } from 'commander';
import { readEnvironment } from '../client/environment.ts';

function onFatal(error: Error): never {
  console.error(`Buckslip has stopped: ${error.message}`);
  process.exit(1);
}

async function serve(): Promise<void> {
  const [{ readSettings }, { startServer }] = await Promise.all([import('../settings.ts'), import('../server.ts')]);
  const settings = readSettings(await readEnvironment());
  const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  const server = await startServer(settings, { onFatal });
  console.log(`Buckslip is ready at ${server.url}`);
  await stopped;
  await server.close();
}

export const serveCommand = () => new Command('serve').description('run the server').action(serve);
