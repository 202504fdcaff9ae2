import { useEffect } from 'react';

const unsaved = new Set<object>();

/** Asks first, if leaving the page would lose what was typed. */
export const mayLeave = (): boolean =>
  unsaved.size === 0 || confirm('Leave this page? What you have entered here will be lost.');

addEventListener('beforeunload', (event) => unsaved.size > 0 && event.preventDefault());

// Back and Forward can be intercepted only in browsers that have the Navigation API.
window.navigation?.addEventListener('navigate', (event) => {
  const isBackOrForward = event.navigationType === 'traverse' && event.destination.sameDocument;
  if (isBackOrForward && event.cancelable && !mayLeave()) event.preventDefault();
});

/** While `isUnsaved` is true, the user is asked before leaving by a link, Back, a reload or closing the tab. */
export function useUnsaved(isUnsaved: boolean): void {
  useEffect(() => {
    const holder = {};
    if (isUnsaved) unsaved.add(holder);
    return () => void unsaved.delete(holder);
  }, [isUnsaved]);
}
