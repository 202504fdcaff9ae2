import { accountScreens } from './account/index.ts';
import { administrationScreens } from './administration/index.ts';
import { designerScreens } from './designer/index.ts';
import { documentsScreens } from './documents/index.ts';
import { insightScreens } from './insight/index.ts';
import { itemScreens } from './item/index.ts';
import { listScreens } from './lists/index.tsx';
import { operationsScreens } from './operations/index.ts';
import { workScreens } from './work/index.ts';

/** In the order of the menu. */
export const SCREENS = [
  ...workScreens,
  ...itemScreens,
  ...documentsScreens,
  ...listScreens,
  ...insightScreens,
  ...designerScreens,
  ...operationsScreens,
  ...administrationScreens,
  ...accountScreens,
];
