import { domainOf, withoutTag } from '../model/address.ts';
import type { Folder } from '../model/folder.ts';
import type { Registry } from '../sinks/registry.ts';

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** The folder that takes mail for an address, given in normal form. A "+tag" makes no difference. */
export function folderAt(registry: Registry, domain: string, address: string): Promise<Folder | undefined> {
  // RFC 5321 §4.5.1: postmaster needs no domain.
  const plain = address === 'postmaster' ? `postmaster@${domain}` : withoutTag(address);
  return registry.findFolder(
    ({ folders, foldersByAlias }) =>
      (domainOf(plain) === domain ? folders.get(plain.slice(0, -domain.length - 1)) : undefined) ??
      foldersByAlias.get(address) ??
      foldersByAlias.get(plain),
  );
}

/** The folders that any of these addresses belong to, going by this node's cache. */
export function foldersAt(registry: Registry, domain: string, addresses: string[]): Folder[] {
  const spellings = new Set([...addresses, ...addresses.map(withoutTag)]);
  return registry
    .folders()
    .filter(({ name, aliases }) => [`${name}@${domain}`, ...aliases].some((own) => spellings.has(own)));
}

export function isAddressOf(folder: Folder, domain: string, address: string): boolean {
  const own = [`${folder.name}@${domain}`, folder.from, ...folder.aliases];
  return own.includes(address) || own.includes(withoutTag(address));
}

/** The Message-ID of outgoing mail that asks for no answer. */
export const noticeMessageId = (id: string, domain: string): string => `<notice.${id}@${domain}>`;

/**
 * This id comes first in the References of all that an item sends. It ties a reply to the item even where a host has
 * replaced the Message-ID.
 */
export const threadMessageId = (itemId: string, domain: string): string => `<item.${itemId}@${domain}>`;

/** The ids of notices and of items, in whichever of our Message-IDs occur in this text. */
export const idsInText = (text: string): string[] =>
  Array.from(text.matchAll(new RegExp(`(?<=\\b(?:notice|item)\\.)${UUID}(?=@)`, 'g')), ([id]) => id);

/** The ids of the notices, or of the items, that these Message-IDs were made from. */
export function idsOfKind(kind: 'notice' | 'item', messageIds: readonly string[]): string[] {
  const pattern = new RegExp(`^<${kind}\\.(${UUID})@`);
  return messageIds.flatMap((messageId) => pattern.exec(messageId.toLowerCase())?.[1] ?? []);
}
