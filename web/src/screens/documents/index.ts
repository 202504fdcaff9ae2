import type { Screen } from '../screen.ts';

export const documentsScreens: Screen[] = [];
