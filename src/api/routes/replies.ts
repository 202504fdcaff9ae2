import { Type, type Static } from 'typebox';
import { administer } from '../../administration/administer.ts';
import { isAdmin } from '../../engine/rights.ts';
import { wordsOf } from '../../mail/in/signatures.ts';
import { normalAddress } from '../../model/address.ts';
import { FOOTER } from '../../model/mail-rules.ts';
import { MAX_OWN_WORDS } from '../../model/message.ts';
import { DEFAULT_CHOICES } from '../../model/request.ts';
import { Address, Nullable, Strict } from '../../model/schema.ts';
import { addressesOf } from '../../model/user.ts';
import { readChoice } from '../../replies/choice.ts';
import { typedIn } from '../../replies/typed.ts';
import { forgetSignatures, loadSignature } from '../../store/inbox/inbox.ts';
import { configurationRoutes, type ConfigurationRouteParts } from '../configuration-routes.ts';
import { route, type Route } from '../route.ts';
import { accountInPath } from './users.ts';

export type ReplyRouteParts = ConfigurationRouteParts;

const Text = (description: string) => Type.String({ description });
const Lines = (description: string) => Type.Array(Type.String(), { description });

const Sample = Strict({
  text: Type.String({ maxLength: MAX_OWN_WORDS }),
  choices: Type.Optional(
    Type.Array(Type.String({ minLength: 1, maxLength: 200 }), { minItems: 1, maxItems: 50, default: DEFAULT_CHOICES }),
  ),
  from: Type.Optional(
    Type.Unsafe<string>({
      ...Address,
      description: "Default: you. Another person's name and remembered signature are used only for an administrator.",
    }),
  ),
});

const SampleReading = Type.Object({
  choice: Nullable(Text('The choice that would count at once.')),
  comment: Nullable(Text('Its comment.')),
  likely: Nullable(Text('The choice that the sender would be asked to confirm.')),
  why: Nullable(Text('Why no choice would count at once.')),
  text: Text('What scripts would see as reply.text.'),
});
export type SampleReading = Static<typeof SampleReading>;

export const replyRoutes = (parts: ReplyRouteParts): Route[] => [
  route({
    method: 'post',
    path: '/api/replies/read',
    summary: 'Say how a reply would be read, and why. Nothing is stored.',
    body: Sample,
    response: SampleReading,
    async handle({ actor, body: { text, choices = DEFAULT_CHOICES, from = actor.email } }) {
      const address = normalAddress(from);
      const found = await parts.registry.user(address);
      const user = isAdmin(actor) || found?.email === actor.email ? found : null;
      const sender = { name: user?.name || null, address };
      const words = await wordsOf(parts, typedIn({ text, html: null }), sender, user ? addressesOf(user) : []);
      return { body: { comment: null, likely: null, why: null, ...readChoice(words, choices), text: words.text } };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email/signature',
    summary: 'Read what is remembered of your mail signature or, as an administrator, of any.',
    response: Type.Object({
      signature: Lines('Lines that need no confirmation below their name.'),
      conditions: Lines('Lines that they did not confirm, and that are never taken for their signature.'),
    }),
    handle: async (call) => ({ body: await loadSignature(parts.db, addressesOf(await accountInPath(parts, call))) }),
  }),
  route({
    method: 'delete',
    path: '/api/users/:email/signature',
    summary: "Forget your mail signature or, as an administrator, anyone's.",
    status: 204,
    async handle(call) {
      const { actor, params } = call;
      // People who are asked by mail need no account, and an administrator must be able to forget their signatures too.
      const address = normalAddress(params.email);
      const isStranger = isAdmin(actor) && !(await parts.registry.user(address));
      const addresses = isStranger ? [address] : addressesOf(await accountInPath(parts, call));
      await administer(parts, actor, async ({ trx, audit }) => {
        await forgetSignatures(trx, addresses);
        audit('signature', addresses[0]!, { removed: true });
      });
      return {};
    },
  }),
  ...configurationRoutes(parts, { kind: FOOTER, plural: 'footers' }),
];
