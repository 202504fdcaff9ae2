import { randomBytes } from 'node:crypto';

const WORDS = Array.from({ length: 5000 }, () => randomBytes(3).toString('hex'));
const line = () => Array.from({ length: 10 }, () => WORDS[Math.floor(Math.random() * WORDS.length)]).join(' ');

/** Never the same twice, and with more distinct words than real text has. */
export const eightKilobytes = () => `${Array.from({ length: 115 }, line).join('\n')}\n`;
