// The names that the scripts of a Buckslip table are given. Use it without the "dom" library, which has its own `event`.

declare namespace Buckslip {
  /** An address or "role:NAME", or a list of them. */
  type Recipients = string | readonly string[];
  type Policy = 'all' | 'any' | 'most' | { quorum: number };

  /** Any fields. To have yours completed, declare this interface again with them. */
  interface Fields {
    // oxlint-disable-next-line typescript/no-explicit-any -- only the table's own schema knows the types
    [name: string]: any;
  }

  interface AttachmentFields {
    // oxlint-disable-next-line typescript/no-explicit-any -- no schema knows the types
    [name: string]: any;
  }

  /** A reference to a file. A script can pass it on, rename it and set its fields. */
  interface Attachment {
    filename: string;
    readonly contentType: string;
    readonly size: number;
    readonly hash: string;
    /** From 1. */
    readonly version: number;
    fields: AttachmentFields;
    /** With "read": ["text"]. Null if it has none, or cannot be read. */
    readonly text?: string | null;
    /** With "read": ["invoice"]. Null if it holds none. */
    readonly invoice?: Invoice | null;
  }

  /** An e-invoice. Whatever it does not say is null, and dates are YYYY-MM-DD. */
  interface Invoice {
    readonly kind: 'invoice' | 'creditNote';
    readonly number: string | null;
    readonly issued: string | null;
    readonly due: string | null;
    readonly currency: string | null;
    readonly net: number | null;
    readonly tax: number | null;
    readonly payable: number | null;
    readonly order: string | null;
    readonly buyerReference: string | null;
    readonly seller: { readonly name: string | null; readonly vat: string | null; readonly iban: string | null };
    readonly buyer: { readonly name: string | null; readonly vat: string | null };
    readonly lines: readonly {
      readonly name: string | null;
      readonly quantity: number | null;
      readonly net: number | null;
      readonly account: string | null;
    }[];
  }

  /** A parent or a child. */
  interface Relative {
    readonly id: string;
    readonly folder: string;
    /** Null once it is deleted or moved. */
    readonly state: string | null;
    /** False in a final state. */
    readonly open: boolean;
    readonly subject: string;
    readonly fields: Readonly<AttachmentFields>;
  }

  interface Result {
    readonly connection: string;
    readonly path: string;
    /** The status is 2xx, and the answer was read whole. */
    readonly ok: boolean;
    /** Null if no answer came. */
    readonly status: number | null;
    /** Parsed, if it is JSON. */
    // oxlint-disable-next-line typescript/no-explicit-any -- only the service knows its type
    readonly body: any;
    /** Why it is not `ok`. */
    readonly error: string | null;
  }

  type Values = Record<string, string | number | boolean | Date | null | undefined>;

  interface Item {
    readonly id: string;
    readonly folder: string;
    /** The old state until onEnter, and so null while the item is being created. */
    readonly state: string | null;
    readonly version: number;
    /** Null where the item came as mail from an unverified sender. */
    readonly createdBy: string | null;
    /** Who submitted it on the creator's behalf. */
    readonly agent: string | null;
    /** It came as mail that no person wrote. */
    readonly automatic: boolean;
    /** The From of its mail, verified or not, or else its creator. */
    readonly from: string | null;
    readonly fromName: string | null;
    /** The Reply-To of its mail, which nothing verifies, or else `from`. */
    readonly replyTo: string | null;
    readonly to: readonly string[];
    readonly cc: readonly string[];
    readonly bcc: readonly string[];
    readonly date: string;
    readonly messageId: string | null;
    readonly text: string;
    subject: string;
    fields: Fields;
    /** Principals. Unless empty, they replace those who may read the item. */
    readers: string[];
    /** Principals. Unless empty, they replace those who may change the item. */
    authors: string[];
    attachments: Attachment[];
  }

  interface Event {
    readonly type: 'onCreate' | 'onChange' | 'onDelete' | 'onTimer' | 'onReceive' | 'onChild' | 'onParent' | 'onResult';
    /** Null for a timer, a relative or a result, and for an unverified sender. */
    readonly actor: string | null;
    readonly verified: boolean;
    readonly automatic: boolean;
    /** The state before the event. */
    readonly from: string | null;
    /** The state that this row leads to. */
    readonly to: string | null;
    /** What the actor changed: fields by name, and "subject", "text" and "attachments". */
    readonly changed: readonly string[];
    readonly comment: string | null;
    readonly at: string;
    /** In an onCreate that `moveTo`, `copyTo` or `spawn` raised: the item that it came from, and the state that one was left in. */
    readonly routedFrom: {
      readonly itemId: string;
      readonly folder: string;
      readonly how: 'move' | 'copy' | 'spawn';
      readonly state: string | null;
    } | null;
  }

  interface Reply {
    readonly from: string | null;
    /** The Reply-To of the mail, which nothing verifies, or else `from`. */
    readonly replyTo: string | null;
    /** The sender's own words. */
    readonly text: string;
    readonly attachments: readonly Attachment[];
    readonly via: 'mail' | 'api';
    /** Null where it is no answer. */
    readonly choice: string | null;
    readonly comment: string | null;
    /** Null unless this answer decides the request. */
    readonly outcome: string | null;
  }

  interface Answer {
    readonly from: string;
    /** Whose seat it was. */
    readonly for: string;
    readonly choice: string;
    readonly comment: string;
    readonly via: 'mail' | 'api';
    readonly at: string;
  }

  interface Request {
    readonly id: string;
    readonly status: 'open' | 'decided' | 'closed';
    readonly choices: readonly string[];
    /** Those whose answer is still wanted. */
    readonly pending: readonly string[];
    readonly answers: readonly Answer[];
    readonly outcome: string | null;
  }

  interface User {
    readonly email: string;
    readonly name: string | null;
    readonly roles: readonly string[];
    readonly manager: string | null;
    readonly properties: Fields;
    readonly active: boolean;
  }

  /** What the `html` tag gives. Inside another `html` template it is not escaped again. */
  interface Markup {
    toJSON(): string;
  }

  interface MailParts {
    subject?: string;
    text?: string;
    html?: string | Markup;
    attachments?: readonly Attachment[];
  }

  interface AskOptions extends MailParts {
    to?: Recipients;
    /** Default: "all". */
    policy?: Policy;
    /** In place of `to` and `policy`. Every group must agree. */
    groups?: readonly { to: Recipients; policy?: Policy }[];
    /** The first is the one that needs agreement. Default: "approve" and "reject". */
    choices?: readonly string[];
    /** Choices that decide at once. */
    decisive?: string | readonly string[];
    /** Ask one person at a time. */
    inOrder?: boolean;
    /** What the answers are about. An edit to it voids them. Default: everything. */
    covers?: string | readonly string[];
    /** Makes it a task: an answer may set these fields, and the first choice needs them all. */
    fields?: readonly string[];
    except?: Recipients;
    /** Let those who made or edited the item answer too. */
    self?: boolean;
    /** False: whoever answers by mail gets no receipt. */
    receipt?: boolean;
  }

  interface MailOptions extends MailParts {
    to?: Recipients;
    cc?: Recipients;
    bcc?: Recipients;
    /** A duration such as "4h" or "1bd". */
    delay?: string;
    /** A duration such as "1d". It waits that long at most, and goes in one mail with the person's other such notices. */
    digest?: string;
    /** In onChange: a person wrote it. */
    personal?: boolean;
  }

  interface Upload {
    filename: string;
    contentType?: string;
    base64: string;
    fields?: AttachmentFields;
  }

  interface Change {
    /** A merge patch. */
    fields?: Fields;
    attachments?: readonly (Upload | Attachment)[];
    comment?: string;
    /** Refuse the change unless the item is at this version. */
    version?: number;
  }

  /** It reads what is committed. Its changes commit with this event. */
  interface Store {
    get(id: string): Item | null;
    list(filter?: { folder?: string; state?: string; open?: boolean; limit?: number; cursor?: string }): {
      items: Omit<Item, 'text'>[];
      next: string | null;
    };
    /** Gives the new item's id. */
    create(
      folder: string,
      item?: {
        subject?: string;
        text?: string;
        html?: string;
        fields?: Fields;
        attachments?: readonly Upload[];
        onBehalfOf?: string;
      },
    ): string;
    change(id: string, patch: Change & { subject?: string | null; text?: string | null }): void;
    transition(id: string, move: Change & { name?: string; state?: string }): void;
    delete(id: string, options?: { version?: number }): void;
  }

  interface Response {
    readonly ok: boolean;
    readonly status: number;
    readonly headers: { get(name: string): string | null };
    json(): Promise<Fields>;
    text(): Promise<string>;
  }
}

/** The item, with the actor's edit in it. Only an action can change it. */
declare const item: Buckslip.Item;
/** The item before this event. Null on create. */
declare const previous: Readonly<Buckslip.Item> | null;
declare const event: Buckslip.Event;
/** The answer or other mail that raised onReceive. Null in other events. */
declare const reply: Buckslip.Reply | null;
/** The item's latest request, with this answer counted. Null before any `ask`. */
declare const request: Buckslip.Request | null;
/** The item that spawned this one, or null. */
declare const parent: Buckslip.Relative | null;
/** The item's children, each in the state that onChild has last told of. */
declare const children: readonly Buckslip.Relative[];
/** The child whose change raised onChild. Null in other events. */
declare const child: Buckslip.Relative | null;
/** How the call ended that raised onResult. Null in other events. */
declare const result: Buckslip.Result | null;

/** Opens a request in place of any other, and mails each person. */
declare function ask(options: Buckslip.AskOptions): void;
/** Mails those who have yet to answer. */
declare function remind(): void;
/** Asks someone more, who may answer in the place of those who have yet to. */
declare function escalate(options: { to: Buckslip.Recipients }): void;
/** Queues mail from the folder's address, in the item's thread. */
declare function mail(options: Buckslip.MailOptions): void;
/** Adds a note to this event's audit entry. */
declare function audit(text: string, data?: unknown): void;
/** Refuses the event with this message. */
declare function fail(message?: string): never;
/** Deletes the item. */
declare function remove(): void;
/** Puts the item, as this event leaves it, to another folder's onCreate, and takes it out of this one. */
declare function moveTo(folder: string): void;
/** Puts a copy of the item, as this event leaves it, to another folder's onCreate. */
declare function copyTo(folder: string): void;
/** Queues a signed POST to the endpoint that an administrator registered under this name. */
declare function webhook(name: string, data?: unknown): void;
/** Makes a child in another folder, in the same commit. */
declare function spawn(
  folder: string,
  content?: {
    subject?: string;
    text?: string;
    fields?: Buckslip.AttachmentFields;
    attachments?: readonly Buckslip.Attachment[];
  },
): void;
/** Queues a call to a connection. Its answer raises onResult. */
declare function call(
  connection: string,
  request?: { method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'; path?: string; body?: unknown },
): void;
/** The first row of a list that fits these values, or null. */
declare function lookup(list: string, values: Buckslip.Values): Buckslip.AttachmentFields | null;
/** All rows of a list that fit these values. */
declare function lookupAll(list: string, values?: Buckslip.Values): Buckslip.AttachmentFields[];
/** Up to 100 other items of the folder that have these fields, which must be one of the table's `keys`. */
declare function find(values: Buckslip.Values): Omit<Buckslip.Relative, 'folder'>[];
/** Looks a person up in the directory. Null if unknown. */
declare function user(address: string | null | undefined): Buckslip.User | null;
declare function hasRole(address: string | null | undefined, role: string): boolean;
/** A template tag that escapes what is put into it. */
declare function html(strings: TemplateStringsArray, ...values: unknown[]): Buckslip.Markup;

/** Privileged mode only: other items. */
declare const store: Buckslip.Store;
/** Privileged mode only: Node.js modules, and packages in the server's folder. */
declare function require(name: string): Buckslip.Fields;
/** Privileged mode only, as are Node's other globals. Add @types/node for all of them. */
declare function fetch(url: string, options?: object): Promise<Buckslip.Response>;
