import type { AroundNavHandler } from 'wouter';
import { focusNewPage } from '../ui/page.tsx';
import { mayLeave } from '../ui/unsaved.ts';

/**
 * Guards unsaved changes and moves the focus on navigation. Replacing the URL, as a filter does, stays on the same
 * page.
 */
export const aroundNav: AroundNavHandler = (navigate, to, options) => {
  const { href, pathname } = new URL(to, location.href);
  if (options?.replace || href === location.href) return navigate(to, { replace: true });
  if (!mayLeave()) return;
  const isOtherScreen = pathname !== location.pathname;
  navigate(to, options);
  if (isOtherScreen) focusNewPage();
};
