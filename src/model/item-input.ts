import { Type } from 'typebox';
import { MAX_ATTACHMENTS, MAX_COMMENT } from './limits.ts';
import { Address, AnyObject, Nullable, Options, Strict } from './schema.ts';

// What a caller gives to create or change an item, whether through the API, an import or a privileged script.

const { Optional } = Type;
const Text = Type.String();
export const Filename = Type.String({ minLength: 1, maxLength: 1000 });
export const Comment = Type.String({ maxLength: MAX_COMMENT });

export const Upload = Strict({
  filename: Filename,
  contentType: Optional(Type.String({ maxLength: 255 })),
  base64: Text,
});

/** A file of an item. */
export const ItemUpload = Strict({ ...Upload.properties, fields: Optional(AnyObject) });

export const UploadOrKept = Type.Object(
  {
    filename: Filename,
    contentType: Optional(Type.String({ maxLength: 255 })),
    base64: Optional(Text),
    hash: Optional(Text),
    fields: Optional(AnyObject),
  },
  { description: 'A new file has base64. One to keep is given as the item shows it, or by its hash and filename.' },
);

const Attachments = Type.Array(UploadOrKept, { maxItems: MAX_ATTACHMENTS, description: 'Replaces the whole list.' });

export const CreateBody = Options({
  subject: Text,
  text: Text,
  html: Text,
  fields: AnyObject,
  attachments: Type.Array(ItemUpload, { maxItems: MAX_ATTACHMENTS }),
  onBehalfOf: Address,
  workflow: Type.Object({}, { description: 'A table for this item alone, where the folder allows that.' }),
});

export const ChangeBody = Options({
  subject: Nullable(Text),
  text: Nullable(Text),
  fields: AnyObject,
  attachments: Nullable(Attachments),
  comment: Comment,
});

export const TransitionBody = Options({
  name: Type.String({ maxLength: 200 }),
  state: Type.String({ maxLength: 200 }),
  fields: AnyObject,
  attachments: Attachments,
  comment: Comment,
});
