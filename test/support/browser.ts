import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { chromium } from 'playwright-core';
import { buildPackage } from './package.ts';
import { ADMIN, type Site } from './site.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const PASSWORD = 'plum kettle orbit lantern';
export const SCREEN = { desktop: { width: 1360, height: 860 }, phone: { width: 390, height: 800 } };

const FEATURES_OFF = [
  // Each window would draw its own address bar, in a process of its own.
  'InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup',
  'SpareRendererForSitePerProcess',
  // This list takes the place of Playwright's, of which these matter here.
  'AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,OptimizationHints,PaintHolding',
];

export type Browser = Awaited<ReturnType<typeof startBrowser>>;

/** It runs in the page. Playwright's own clock replaces all timers too, which slows every page. */
function shiftClock(ms: number): void {
  const { now } = Date;
  Date.now = () => now() + ms;
  globalThis.Date = new Proxy(Date, {
    construct: (target, given) => Reflect.construct(target, given.length > 0 ? given : [Date.now()]),
  });
}

/** Debian's Chromium, or the one at CHROMIUM. It can reach nothing but loopback. */
export async function startBrowser(site: Site) {
  await buildPackage();
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--disable-gpu',
      `--disable-features=${FEATURES_OFF.join()}`,
    ],
  });
  /** Uncaught errors and breaches of the content security policy, on any page. */
  const faults: string[] = [];

  /** A page in a browser profile of its own, whose clock begins at the site's. */
  async function visitor(options: { viewport?: typeof SCREEN.phone; colorScheme?: 'light' | 'dark' } = {}) {
    const settings = { baseURL: site.server().url, viewport: SCREEN.desktop, locale: 'en-GB', timezoneId: 'UTC' };
    const context = await browser.newContext({ ...settings, ...options });
    context.setDefaultTimeout(30_000);
    await context.addInitScript(shiftClock, site.now() - Date.now());
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    return page;
  }

  return {
    faults,
    visitor,
    async signedIn(email: string, options?: Parameters<typeof visitor>[0]): Promise<Page> {
      const page = await visitor(options);
      // The administrator has a link, which spares hashing a password twice.
      if (email === ADMIN)
        await page.request.post((await site.admin.ok('POST', '/api/sign-in/server')).url, { failOnStatusCode: true });
      else {
        await site.admin.ok('PUT', `/api/users/${email}/password`, { password: PASSWORD });
        await page.request.post('/api/sign-in/password', {
          data: { email, password: PASSWORD },
          failOnStatusCode: true,
        });
      }
      return page;
    },
    close: () => browser.close(),
  };
}

/** What axe finds serious or critical on the page as it is now. */
export async function seriousFaults(page: Page): Promise<string[]> {
  if (await page.evaluate('typeof axe === "undefined"')) await page.evaluate(AXE);
  const { violations } = await page.evaluate<any>('axe.run({ iframes: false, resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
