import { Type, type TObject, type TSchema } from 'typebox';
import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { removeConfiguration, storeConfiguration, withStoredSecrets } from '../administration/configurations.ts';
import { withSecretsHidden, type ConfigurationKind, type Configured } from '../model/configuration.ts';
import { Refusal } from '../model/problem.ts';
import { Strict } from '../model/schema.ts';
import { notForTrials } from '../operations/trial-guard.ts';
import type { Vault } from '../runtime/crypto.ts';
import { loadConfigurations } from '../store/site.ts';
import { nameParam, notFound } from './params.ts';
import { route, type Route } from './route.ts';

export interface ConfigurationRouteParts extends AdminParts {
  vault: Vault;
  /** Whether the site believes every sender although nobody chose that. */
  isTrial: boolean;
}

interface Description<Kind extends ConfigurationKind> {
  kind: Kind;
  /** The word in the routes' paths and in the list's answer, such as `sources`. */
  plural: string;
  /** Runs in the transaction of a PUT, with the secrets in the clear. It may refuse, and gives what is to be stored. */
  accept?(work: AdminWork, name: string, doc: Configured<Kind>): Promise<Configured<Kind>>;
  /** Runs in the transaction of a DELETE. It may refuse, or delete what depends on the settings. */
  release?(work: AdminWork, name: string): Promise<void>;
  /** Adds the current status to each one that is read. */
  status?: { schema: TSchema; of(names: string[]): Promise<Map<string, unknown>> };
}

const IGNORED = { description: 'Ignored in a PUT, so that what was read can be put back.' };

const FORMER = {
  description:
    'Its settings before a change of type or of sign-in method, kept for their secrets. ' +
    'In a PUT an empty list forgets them, and any other is ignored.',
};

/** The routes by which administrators list, read, put and delete the things of one kind. */
export function configurationRoutes<Kind extends ConfigurationKind>(
  parts: ConfigurationRouteParts,
  description: Description<Kind>,
): Route[] {
  const { kind, plural, status } = description;
  const path = `/api/${plural}/:name` as '/:name';
  const roles = ['admin'];
  const former = kind.changesType && { former: Type.Optional(Type.Array(kind.schema, FORMER)) };
  const viewWith = (name: TSchema, state: TSchema | undefined): TObject =>
    Strict({ name, ...kind.schema.properties, ...former, ...(state && { status: Type.Optional(state) }) });
  const View = viewWith(Type.String(), status?.schema);

  async function views(only?: string): Promise<object[]> {
    const found = [...parts.registry.configured(kind)].filter(([name]) => only === undefined || name === only);
    const statuses = await status?.of(found.map(([name]) => name));
    const stored = former ? await loadConfigurations(parts.db) : [];
    return found.map(([name, doc]) => {
      const kept = stored.find((one) => one.kind === kind.noun && one.name === name && one.former.length > 0);
      return { name, ...withSecretsHidden({ ...doc, former: kept?.former }), status: statuses?.get(name) };
    });
  }

  async function reply(name: string) {
    const [body] = await views(name);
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
      handle: async () => ({ body: { [plural]: await views() } }),
    }),
    route({
      method: 'get',
      path,
      summary: `Read a ${kind.noun}. Its secrets are hidden.`,
      roles,
      response: View,
      handle: ({ params }) => reply(params.name),
    }),
    route({
      method: 'put',
      path,
      summary: `Add or replace a ${kind.noun}. A secret that is left hidden is kept.`,
      roles,
      body: viewWith(Type.Optional(Type.String(IGNORED)), status && Type.Unknown(IGNORED)),
      response: View,
      async handle({ actor, params, body }) {
        const name = nameParam(params.name);
        const { name: _name, status: _status, former: kept, ...given } = body as Record<string, unknown>;
        const forgetFormer = Array.isArray(kept) && kept.length === 0;
        if (parts.isTrial && kind.carriesRealMail?.(given)) throw new Refusal('conflict', notForTrials(kind, name));
        await administer(parts, actor, async (work) => {
          const doc = await withStoredSecrets(work, parts.vault, kind, name, given as Configured<Kind>);
          const accepted = (await description.accept?.(work, name, doc)) ?? doc;
          await storeConfiguration(work, parts.vault, kind, name, accepted, { forgetFormer });
        });
        return reply(name);
      },
    }),
    route({
      method: 'delete',
      path,
      summary: `Remove a ${kind.noun}.`,
      roles,
      status: 204,
      async handle({ actor, params }) {
        await administer(parts, actor, async (work) => {
          await removeConfiguration(work, parts.vault, kind, params.name);
          await description.release?.(work, params.name);
        });
        return {};
      },
    }),
  ];
}
