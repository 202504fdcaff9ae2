import { Type } from 'typebox';
import { acceptMail } from '../../mail/in/accept.ts';
import { Refusal } from '../../model/problem.ts';
import { listOf, OneOrMany, Strict } from '../../model/schema.ts';
import { route } from '../route.ts';

const Text = Type.String();

export const mailRoutes = [
  route({
    method: 'post',
    path: '/api/mail',
    summary: 'Hand over a raw message, as a relay does. It is durable before the answer, and handled afterwards.',
    roles: ['admin', 'relay'],
    query: Strict({ to: OneOrMany(Text, { description: 'The envelope recipient.' }) }),
    takes: 'message',
    body: Type.Unsafe<Buffer>({ type: 'string', contentMediaType: 'message/rfc822' }),
    status: 202,
    async handle({ parts, query, body }) {
      if (body.length === 0) throw new Refusal('bad_request', 'The message is empty.');
      // A "+" that was not escaped arrives as a space, and no address of ours has one.
      const recipients = listOf(query.to).map((address) => address.replaceAll(' ', '+'));
      await acceptMail(parts, body, recipients, { via: 'api' });
      return {};
    },
  }),
];
