import { Type, type TObject, type TSchema } from 'typebox';
import { administer, type AdminWork } from '../administration/administer.ts';
import { removeConfiguration, storeConfiguration, withStoredSecrets } from '../administration/configurations.ts';
import { withSecretsHidden, type ConfigurationKind, type Configured } from '../model/configuration.ts';
import { Refusal } from '../model/problem.ts';
import { Strict } from '../model/schema.ts';
import { notForTrials } from '../operations/trial-guard.ts';
import { loadConfigurations } from '../store/site.ts';
import { nameParam, notFound } from './params.ts';
import { route, type ApiParts, type Route } from './route.ts';

interface Description<Kind extends ConfigurationKind> {
  kind: Kind;
  /** Names the path and the list: `sources`. */
  plural: string;
  /** Runs in the transaction of a PUT, with the secrets in the clear. It may refuse, and gives what is to be stored. */
  accept?(parts: ApiParts, work: AdminWork, name: string, doc: Configured<Kind>): Promise<Configured<Kind>>;
  /** Runs in the transaction of a DELETE. It may refuse, or tidy up. */
  release?(parts: ApiParts, work: AdminWork, name: string): Promise<void>;
  /** How each is doing now. */
  status?: { schema: TSchema; of(parts: ApiParts, names: string[]): Promise<Map<string, unknown>> };
}

const IGNORED = { description: 'Ignored in a PUT, so that what was read can be put back.' };

const FORMER = {
  description:
    'Its settings before a change of type or of sign-in method, kept for their secrets. ' +
    'In a PUT an empty list forgets them, and any other is ignored.',
};

/** The routes by which administrators list, read, put and delete the things of one kind. */
export function configurationRoutes<Kind extends ConfigurationKind>(description: Description<Kind>): Route[] {
  const { kind, plural, status } = description;
  const [path, roles] = [`/api/${plural}/:name` as const, ['admin']];
  const former = kind.changesType && { former: Type.Optional(Type.Array(kind.schema, FORMER)) };
  const viewWith = (name: TSchema, state: TSchema | undefined): TObject =>
    Strict({ name, ...kind.schema.properties, ...former, ...(state && { status: Type.Optional(state) }) });
  const View = viewWith(Type.String(), status?.schema);

  async function views(parts: ApiParts, only?: string): Promise<object[]> {
    const found = [...parts.registry.configured(kind)].filter(([name]) => only === undefined || name === only);
    const statuses = await status?.of(
      parts,
      found.map(([name]) => name),
    );
    const stored = former ? await loadConfigurations(parts.db) : [];
    return found.map(([name, doc]) => {
      const kept = stored.find((one) => one.kind === kind.noun && one.name === name && one.former.length > 0);
      return { name, ...withSecretsHidden({ ...doc, former: kept?.former }), status: statuses?.get(name) };
    });
  }

  async function reply(parts: ApiParts, name: string) {
    const [body] = await views(parts, name);
    if (!body) throw notFound(kind.noun);
    return { body };
  }

  return [
    route({
      method: 'get',
      path: `/api/${plural}`,
      summary: `List the ${plural}.`,
      roles,
      response: Type.Object({ [plural]: Type.Array(View) }),
      handle: async ({ parts }) => ({ body: { [plural]: await views(parts) } }),
    }),
    route({
      method: 'get',
      path: path as '/:name',
      summary: `Read a ${kind.noun}. Its secrets are hidden.`,
      roles,
      response: View,
      handle: ({ parts, params }) => reply(parts, params.name),
    }),
    route({
      method: 'put',
      path: path as '/:name',
      summary: `Add or replace a ${kind.noun}. A secret that is left hidden is kept.`,
      roles,
      body: viewWith(Type.Optional(Type.String(IGNORED)), status && Type.Unknown(IGNORED)),
      response: View,
      async handle({ parts, actor, params, body }) {
        const name = nameParam(params.name);
        const { name: _name, status: _status, former: kept, ...given } = body as Record<string, unknown>;
        const forgetFormer = Array.isArray(kept) && kept.length === 0;
        if (parts.isTrial && kind.carriesRealMail?.(given)) throw new Refusal('conflict', notForTrials(kind, name));
        await administer(parts, actor, async (work) => {
          const doc = await withStoredSecrets(work, parts.vault, kind, name, given as Configured<Kind>);
          const accepted = (await description.accept?.(parts, work, name, doc)) ?? doc;
          await storeConfiguration(work, parts.vault, kind, name, accepted, { forgetFormer });
        });
        return reply(parts, name);
      },
    }),
    route({
      method: 'delete',
      path: path as '/:name',
      summary: `Remove a ${kind.noun}.`,
      roles,
      status: 204,
      async handle({ parts, actor, params }) {
        await administer(parts, actor, async (work) => {
          await removeConfiguration(work, parts.vault, kind, params.name);
          await description.release?.(parts, work, params.name);
        });
        return {};
      },
    }),
  ];
}
