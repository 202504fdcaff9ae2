import type { Screen } from '../screen.ts';

export const operationsScreens: Screen[] = [];
