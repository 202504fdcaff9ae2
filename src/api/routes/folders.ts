import { Type } from 'typebox';
import { mayList } from '../../engine/rights.ts';
import { FolderSchema, newFolder, type Folder } from '../../model/folder.ts';
import { Options } from '../../model/schema.ts';
import { putFolder } from '../../administration/folders.ts';
import { nameParam, notFound } from '../params.ts';
import { route } from '../route.ts';

const Shown = Type.String({ description: 'Ignored in a PUT, so that what was read can be put back.' });
const FolderBody = Options({ name: Shown, address: Shown, ...FolderSchema.properties });
const FolderView = Type.Required(FolderBody);

const folderView = (folder: Folder, domain: string) => ({
  ...folder,
  workflow: folder.workflow?.name ?? null,
  address: `${folder.name}@${domain}`,
});

export const folderRoutes = [
  route({
    method: 'put',
    path: '/api/folders/:name',
    summary: 'Add a folder, or replace its settings. With no workflow it is a plain store.',
    roles: ['admin'],
    body: FolderBody,
    response: FolderView,
    async handle({ parts, actor, params, body }) {
      return { body: folderView(await putFolder(parts, actor, newFolder(nameParam(params.name), body)), parts.domain) };
    },
  }),
  route({
    method: 'get',
    path: '/api/folders',
    summary: 'List the folders that you may submit to or read.',
    response: Type.Object({ folders: Type.Array(FolderView) }),
    async handle({ parts: { registry, domain }, actor }) {
      const folders = registry.folders().filter((folder) => mayList(actor, folder));
      return { body: { folders: folders.map((folder) => folderView(folder, domain)) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/folders/:name',
    summary: "Read a folder's settings.",
    response: FolderView,
    async handle({ parts, actor, params }) {
      const folder = await parts.registry.folder(params.name);
      if (!folder || !mayList(actor, folder)) throw notFound('folder');
      return { body: folderView(folder, parts.domain) };
    },
  }),
];
