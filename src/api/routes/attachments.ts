import { Type } from 'typebox';
import type { AttachmentEdit } from '../../model/event.ts';
import { Comment, Filename, ItemUpload } from '../../model/item-input.ts';
import { findAttachment } from '../../model/attachment.ts';
import { MAX_ATTACHMENTS } from '../../model/limits.ts';
import { AnyObject, Nullable, Options, Strict } from '../../model/schema.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import { decode, withinLimit } from '../../sinks/item-operations.ts';
import { Bodies } from '../../store/bodies.ts';
import { listVersions } from '../../store/items/attachment-versions.ts';
import { readableItem } from '../item-access.ts';
import { LARGE_PAGE_ROWS, notFound, PageOf, pageQuery, pagingByNumber } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { submitOne, targetOf, writesItem, type SubmitParts } from '../submit.ts';
import { attachmentView, AttachmentView } from '../views/items.ts';

export type AttachmentRouteParts = SubmitParts & CommitParts;

const UploadBody = (maxItems: number) =>
  Strict({ attachments: Type.Array(ItemUpload, { minItems: 1, maxItems }), comment: Type.Optional(Comment) });

const VersionView = Type.Object({
  ...AttachmentView.properties,
  at: Type.String({ description: 'When the item got this version.' }),
  by: Nullable(Type.String()),
});

/**
 * The hash in the path names the version that the caller saw, so that nobody overwrites a version that they have not
 * seen.
 */
const fileInPath = ({ params: { hash, filename } }: RouteCall<'hash' | 'filename'>) => ({ hash, filename });

function edit(
  parts: AttachmentRouteParts,
  call: RouteCall<'id'>,
  attachmentEdit: AttachmentEdit,
  comment?: string,
  bodies = new Bodies(),
) {
  const event = { type: 'change', ...targetOf(call), actor: call.actor, patch: {}, attachmentEdit, comment } as const;
  return submitOne(parts, call, { event, bodies: withinLimit(bodies, { parts, actor: call.actor }) });
}

export const attachmentRoutes = (parts: AttachmentRouteParts): Route[] => [
  route({
    method: 'post',
    path: '/api/items/:id/attachments',
    summary: 'Add attachments, and keep the others. It raises onChange.',
    ...writesItem,
    takes: 'upload',
    body: UploadBody(MAX_ATTACHMENTS),
    handle(call) {
      const bodies = new Bodies();
      const add = call.body.attachments.map((file) => decode(file, bodies));
      return edit(parts, call, { add }, call.body.comment, bodies);
    },
  }),
  route({
    method: 'patch',
    path: '/api/items/:id/attachments/:hash/:filename',
    summary: 'Rename an attachment, or change its fields by a merge patch. It raises onChange.',
    ...writesItem,
    body: Options({ filename: Filename, fields: AnyObject, comment: Comment }),
    handle(call) {
      const { filename, fields, comment } = call.body;
      return edit(parts, call, { revise: fileInPath(call), filename, fields }, comment);
    },
  }),
  route({
    method: 'delete',
    path: '/api/items/:id/attachments/:hash/:filename',
    summary: 'Take an attachment off the item. It raises onChange, and the audit trail keeps the file.',
    ...writesItem,
    handle: (call) => edit(parts, call, { drop: fileInPath(call) }),
  }),
  route({
    method: 'post',
    path: '/api/items/:id/attachments/:hash/:filename/versions',
    summary: 'Put a new version in the place of an attachment, and keep the old. It raises onChange.',
    ...writesItem,
    takes: 'upload',
    body: UploadBody(1),
    handle(call) {
      const bodies = new Bodies();
      const { fields, ...content } = decode(call.body.attachments[0]!, bodies);
      return edit(parts, call, { revise: fileInPath(call), content, fields }, call.body.comment, bodies);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename/versions',
    summary:
      'List the versions of one of the current attachments, newest first. Without a limit, a page has all that fits.',
    query: Options(pagingByNumber),
    response: PageOf('versions', VersionView),
    async handle(call) {
      const { id, attachments } = await readableItem(parts, call);
      const current = attachments[findAttachment(attachments, fileInPath(call))];
      if (!current) throw notFound('attachment');
      const { rows, next } = await listVersions(parts.db, id, current, pageQuery(call.query, LARGE_PAGE_ROWS));
      const versions = rows.map(({ file, at, by }) => ({
        ...attachmentView(parts, id, file),
        at: at.toISOString(),
        by,
      }));
      return { body: { versions, next } };
    },
  }),
];
