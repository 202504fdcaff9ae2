import { serveConfined } from '../runtime/confined-program.ts';
import { msgToEml } from './msg.ts';

serveConfined(async (_input: undefined, file) => ({ eml: await msgToEml(file) }));
