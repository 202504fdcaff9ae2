import { Workflow } from 'lucide-react';
import { mayDesign, type Screen } from '../screen.ts';

export const designerScreens: Screen[] = [
  {
    path: '/workflows',
    load: () => import('./table-list.tsx'),
    isFor: mayDesign,
    link: { section: 'Design', label: 'Workflows', icon: Workflow },
  },
  {
    path: '/workflows/:name',
    load: () => import('./designer.tsx'),
    isFor: mayDesign,
  },
];
