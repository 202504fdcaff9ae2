import { Type } from 'typebox';
import { admits } from '../../engine/rights.ts';
import type { Folder } from '../../model/folder.ts';
import { AnyObject } from '../../model/schema.ts';
import type { WorkflowRef } from '../../model/table.ts';
import { readableRecord } from '../reading.ts';
import { route, type ApiParts, type Call } from '../route.ts';

const Text = Type.String();
const Fields = { ...AnyObject, description: "The table's `fields` schema. Empty where there is none." };

const FormView = Type.Object({
  folder: Text,
  address: Text,
  fields: Fields,
  protected: Type.Array(Text, { description: 'What the caller may not set.' }),
});

const fieldsOf = async ({ registry }: ApiParts, workflow: WorkflowRef | null) =>
  (workflow && (await registry.published(workflow)).source.fields) ?? {};

async function formOf({ parts, actor }: Call, { name, workflow }: Folder) {
  const protect = workflow ? (await parts.registry.table(workflow)).protect : [];
  const isBarred = (allowed: string[]) => !allowed.includes('creator') && !admits(allowed, actor, null);
  return {
    folder: name,
    address: `${name}@${parts.domain}`,
    fields: await fieldsOf(parts, workflow),
    protected: [...protect].filter(([, allowed]) => isBarred(allowed)).map(([field]) => field),
  };
}

export const formRoutes = [
  route({
    method: 'get',
    path: '/api/forms',
    summary: 'List the folders that you may submit to, each with what a form for it needs of its table.',
    response: Type.Object({ forms: Type.Array(FormView) }),
    async handle(call) {
      const isOpen = ({ submitters, adhoc }: Folder) => adhoc !== 'require' && admits(submitters, call.actor, null);
      const folders = call.parts.registry.folders().filter(isOpen);
      return { body: { forms: await Promise.all(folders.map((folder) => formOf(call, folder))) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/form',
    summary: "Read the `fields` schema of the item's own version of its table.",
    response: Type.Object({ fields: Fields }),
    handle: async (call) => ({ body: { fields: await fieldsOf(call.parts, (await readableRecord(call)).workflow) } }),
  }),
];
