import type { Site } from '../../support/site.ts';

export const PASSWORD = 'plum kettle orbit';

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
