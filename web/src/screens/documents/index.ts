import { FileSearch } from 'lucide-react';
import type { Screen } from '../screen.ts';

export const documentsScreens: Screen[] = [
  {
    path: '/documents',
    load: () => import('./browser.tsx'),
    link: { section: 'Work', label: 'Documents', icon: FileSearch },
  },
];
