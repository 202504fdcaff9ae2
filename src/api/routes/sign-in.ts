import { Type } from 'typebox';
import { normalAddress } from '../../model/address.ts';
import { Refusal, STATUS_OF } from '../../model/problem.ts';
import { Address, Options, Strict, StringMatching } from '../../model/schema.ts';
import { SIGN_IN_METHODS, type SignInMethod } from '../../model/user.ts';
import { newSecret } from '../../people/credentials.ts';
import {
  isByMail,
  issueServerLink,
  LINK_PATH,
  linkProof,
  type LinkMailer,
  type LinkParts,
} from '../../people/links.ts';
import { CALLBACK_PATH, providerProof, type OpenIdProvider } from '../../people/openid.ts';
import { passwordProof, PasswordText } from '../../people/passwords.ts';
import type { SignInSettings } from '../../people/sessions.ts';
import { throttle, WINDOW_MS } from '../../people/throttle.ts';
import { clearCookie, readCookie, requireServerToken, setCookie } from '../authentication.ts';
import { localModeOf, type LocalModeParts } from '../local-mode.ts';
import { route, type HttpReply, type PublicRouteCall, type Route } from '../route.ts';
import { confirmationPage, expiredLinkPage, OwnSessionView, refusedPage, startSession } from '../views/sign-in.ts';

export interface SignInRouteParts extends LinkParts, LocalModeParts {
  basePath: string;
  signIn: SignInSettings;
  linkMailer: LinkMailer;
  /** Undefined where sign-in through a provider is off. */
  provider: OpenIdProvider | undefined;
}

const Text = Type.String();
const DEFAULT_NEXT = '/';
const Next = Type.Optional(StringMatching('a path on this site, in ASCII, such as /items/1', '/[!-~]*', 1000));
/** Unknown keys are allowed, because mail filters add their own to a link. */
const LinkQuery = Type.Object({ secret: Text });

const methodIsOff = (method: SignInMethod) =>
  new Refusal('not_found', `Sign-in by ${method} is off here. GET /api/sign-in lists the ways that are on.`);

function requireMethod(parts: SignInRouteParts, method: SignInMethod): void {
  if (!parts.signIn.methods.includes(method)) throw methodIsOff(method);
}

function providerOf(parts: SignInRouteParts): OpenIdProvider {
  if (!parts.provider) throw methodIsOff('oidc');
  return parts.provider;
}

/** The path goes after our own address, so that it cannot lead to another site. */
const redirectTo = (parts: SignInRouteParts, next: string, cookies: string[]): HttpReply => ({
  headers: { location: new URL(parts.url + next).href, 'set-cookie': cookies, 'cache-control': 'no-store' },
});

type LinkProof = NonNullable<Awaited<ReturnType<typeof linkProof>>>;

async function withLink(
  parts: SignInRouteParts,
  call: PublicRouteCall<never, unknown, { secret: string }>,
  use: (proof: LinkProof) => Promise<HttpReply>,
) {
  const { secret } = call.query;
  if (isByMail(secret)) requireMethod(parts, 'mail');
  const proof = await linkProof(parts, secret);
  return proof ? use(proof) : expiredLinkPage(parts, isByMail(secret));
}

async function finishAtProvider(parts: SignInRouteParts, call: PublicRouteCall): Promise<HttpReply> {
  const { db, url } = parts;
  const provider = providerOf(parts);
  const [, secret, next] = /^([\w-]+)(\/.*)$/.exec(readCookie(url, 'oidc', call.headers) ?? '') ?? [];
  if (!secret || !next) throw new Refusal('unauthorized', 'This browser has no sign-in under way. Start again.');
  const identity = await provider.identify(secret, new URL(call.path, url).search);
  const { cookie } = await startSession(parts, call, await providerProof(db, identity));
  return redirectTo(parts, next, [cookie, clearCookie(url, 'oidc')]);
}

export const signInRoutes = (parts: SignInRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/sign-in',
    summary: 'The ways to sign in that are on.',
    public: true,
    response: Type.Object({ methods: Type.Array(Type.Enum(SIGN_IN_METHODS)), localMode: Type.Boolean() }),
    handle: async () => ({ body: { methods: parts.signIn.methods, localMode: localModeOf(parts) !== undefined } }),
  }),
  route({
    method: 'post',
    path: '/api/sign-in/password',
    summary: 'Sign in with a password. It sets the session cookie.',
    public: true,
    body: Strict({ email: Address, password: PasswordText }),
    response: OwnSessionView,
    async handle(call) {
      requireMethod(parts, 'password');
      const proof = await passwordProof(parts, {
        email: normalAddress(call.body.email),
        password: call.body.password,
        ip: call.ip(),
      });
      const { cookie, view } = await startSession(parts, call, proof);
      return { headers: { 'set-cookie': cookie }, body: view };
    },
  }),
  route({
    method: 'post',
    path: '/api/sign-in/mail',
    summary: 'Ask for a sign-in link by mail. The answer is the same whether or not there is such a user.',
    public: true,
    body: Strict({ email: Address, next: Next }),
    status: 202,
    async handle(call) {
      requireMethod(parts, 'mail');
      const email = normalAddress(call.body.email);
      await throttle(parts, 'mail', email, call.ip());
      parts.linkMailer.send(email, call.body.next ?? DEFAULT_NEXT);
      return {};
    },
  }),
  route({
    method: 'get',
    path: LINK_PATH,
    summary: 'The page that a sign-in link opens. It signs nobody in, so a mail scanner may fetch it.',
    public: true,
    query: LinkQuery,
    response: 'page',
    async handle(call) {
      return withLink(parts, call, async ({ user, method }) => confirmationPage(parts, user.email, method === 'mail'));
    },
  }),
  route({
    method: 'post',
    path: LINK_PATH,
    summary: 'Use a sign-in link. It sets the session cookie, and redirects.',
    public: true,
    query: LinkQuery,
    status: 303,
    async handle(call) {
      return withLink(parts, call, async (proof) =>
        redirectTo(parts, proof.next, [(await startSession(parts, call, proof)).cookie]),
      );
    },
  }),
  route({
    method: 'post',
    path: '/api/sign-in/server',
    summary: "With the server's own token: get a link that signs its administrator in, once.",
    roles: ['admin'],
    status: 201,
    response: Type.Object({ email: Text, url: Text, expiresAt: Text }),
    async handle({ actor }) {
      requireServerToken(actor);
      return { body: await issueServerLink(parts, actor) };
    },
  }),
  route({
    method: 'post',
    path: '/api/sign-in/oidc',
    summary: 'Begin a sign-in through the OpenID provider. Send the browser to the URL.',
    public: true,
    body: Options({ next: Next }),
    response: Type.Object({ url: Text }),
    async handle(call) {
      const secret = newSecret();
      const url = await providerOf(parts).authorizationUrl(secret);
      const cookie = setCookie(parts.url, 'oidc', secret + (call.body.next ?? DEFAULT_NEXT), WINDOW_MS);
      return { headers: { 'set-cookie': cookie }, body: { url } };
    },
  }),
  route({
    method: 'get',
    path: CALLBACK_PATH,
    summary: 'Where the provider sends the browser back. It finishes the sign-in that this browser began.',
    public: true,
    query: Type.Object({ state: Text }),
    status: 303,
    handle: (call) =>
      finishAtProvider(parts, call).catch((error: unknown) => {
        if (!(error instanceof Refusal && call.headers.accept?.includes('text/html'))) throw error;
        return refusedPage(parts, STATUS_OF[error.problem.code], error.message);
      }),
  }),
];
