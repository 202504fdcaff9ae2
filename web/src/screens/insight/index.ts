import { ChartBar, ScrollText } from 'lucide-react';
import { forRoles, type Screen } from '../screen.ts';

export const insightScreens: Screen[] = [
  {
    path: '/charts',
    load: () => import('./charts.tsx'),
    link: { section: 'Oversight', label: 'Charts', icon: ChartBar },
  },
  {
    path: '/audit',
    load: () => import('./audit.tsx'),
    isFor: forRoles('admin', 'auditor'),
    link: { section: 'Oversight', label: 'Audit trail', icon: ScrollText },
  },
];
