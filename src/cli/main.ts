#!/usr/bin/env node
import { startServer } from './server.ts';
import { readSettings } from './settings.ts';

const server = await startServer(readSettings(process.env), { onFatal: () => process.exit(1) });
console.log(`Buckslip is ready at ${server.url}`);
