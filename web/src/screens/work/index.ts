import type { Screen } from '../screen.ts';

export const workScreens: Screen[] = [];
