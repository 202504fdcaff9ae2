import type { Site } from '../support/site.ts';

export const PASSWORD = 'plum kettle orbit';
export const OTHER = 'walnut ferry canvas';

let serial = 0;

/** Keeps cookies and the CSRF token. Each has an address of its own, as the proxy on loopback reports it. */
export function browserOf(site: Site, ip = `2001:db8:${++serial}::1`) {
  const cookies = new Map<string, string>();
  let csrfToken = '';

  async function call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const own = { cookie, 'x-forwarded-for': ip, 'x-csrf-token': csrfToken };
    const answer = await site.client('').call(method, path, body, { ...own, ...headers });
    for (const line of answer.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      cookies.set(name, value);
    }
    csrfToken = answer.body?.csrfToken ?? csrfToken;
    return answer;
  }

  return {
    cookies,
    call,
    me: () => call('GET', '/api/me'),
    signIn: (email: string, password = PASSWORD) => call('POST', '/api/sign-in/password', { email, password }),
    askForLink: (email: string, next?: string) => call('POST', '/api/sign-in/mail', { email, next }),
  };
}

export const linkIn = (text?: string) => /\/api\/sign-in\/link\S+/.exec(text!)![0];

export const entriesBy = async (site: Site, email: string) =>
  (await site.admin.get(`/api/audit?actor=${email}&limit=1000`)).entries;

export const passwordPath = (email: string) => `/api/users/${email}/password`;
export const statuses = async (calls: Promise<{ status: number }>[]) =>
  (await Promise.all(calls)).map((one) => one.status).sort();
export const times = <T>(count: number, make: () => T) => Array.from({ length: count }, make);

/** `site` is a function, since a site starts after its tests are declared. */
export function peopleOf(site: () => Site) {
  const browser = () => browserOf(site());

  async function withPassword(profile = {}) {
    const user = await site().user(profile);
    await site().admin.ok('PUT', passwordPath(user.email), { password: PASSWORD });
    return user;
  }

  async function newLink(email: string, next?: string) {
    expect((await browser().askForLink(email, next)).status).toBe(202);
    return linkIn((await site().mailTo(email)).at(-1)!.text);
  }

  async function signedInByMail(email: string) {
    const tab = browser();
    await tab.call('POST', await newLink(email));
    return Object.assign(tab, { session: (await tab.call('GET', '/api/session')).body });
  }

  return { browser, withPassword, newLink, signedInByMail };
}
