import type { Screen } from '../screen.ts';

export const designerScreens: Screen[] = [];
