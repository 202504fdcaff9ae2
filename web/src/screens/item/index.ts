import { SquarePen } from 'lucide-react';
import type { Screen } from '../screen.ts';

const newItem = () => import('./new-item.tsx');

export const itemScreens: Screen[] = [
  { path: '/new', load: newItem, link: { section: 'Work', label: 'New item', icon: SquarePen } },
  { path: '/new/:folder', load: newItem },
  { path: '/items/:id', load: () => import('./item-page.tsx') },
];
