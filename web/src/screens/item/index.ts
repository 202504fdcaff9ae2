import type { Screen } from '../screen.ts';

export const itemScreens: Screen[] = [];
