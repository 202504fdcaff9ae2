import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router, type AroundNavHandler } from 'wouter';
import { BASE_PATH } from './api/call.ts';
import { queryClient } from './api/hooks.ts';
import { App } from './shell/app.tsx';
import { focusNewPage } from './ui/page.tsx';
import { applyTheme, storedTheme } from './ui/theme.ts';
import { mayLeave } from './ui/unsaved.ts';
import './styles/tokens.css';
import './styles/base.css';
import './styles/layout.css';
import './styles/controls.css';

/**
 * Guards unsaved changes and moves the focus on navigation. Replacing the URL, as a filter does, stays on the same
 * page.
 */
const aroundNav: AroundNavHandler = (navigate, to, options) => {
  const { href, pathname } = new URL(to, location.href);
  if (options?.replace || href === location.href) return navigate(to, { replace: true });
  if (!mayLeave()) return;
  const isOtherScreen = pathname !== location.pathname;
  navigate(to, options);
  if (isOtherScreen) focusNewPage();
};

applyTheme(storedTheme());

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Router base={BASE_PATH} aroundNav={aroundNav}>
        <App />
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
