import { checkCommands } from './check.ts';
import { drawingCommands } from './drawing.ts';
import { historyCommands } from './history.ts';
import { scenariosCommands } from './scenarios.ts';

export const authoringCommands = () => [
  ...checkCommands(),
  ...scenariosCommands(),
  ...historyCommands(),
  ...drawingCommands(),
];
