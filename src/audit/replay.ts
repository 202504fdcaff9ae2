import type { KeyObject } from 'node:crypto';
import { ERASE, type Details, type Link } from '../model/audit.ts';
import { sha256 } from '../runtime/crypto.ts';
import { firstSeqWithMac, type StoredLink } from '../store/audit/entries.ts';
import type { Db } from '../store/sql.ts';
import { hasGenuineMac, hashOf, hasMac } from './chain.ts';
import { contentHash, NO_CONTENT, RecordedChoices, withChanges, type NamedContent } from './item-hashes.ts';
import { erasureStatement, isSigned, type Sealer } from './sealer.ts';

/** A refused entry may tell of a state that an atomic batch reached, and then undid. */
export const tookPlace = (result: Link['result'] | null): boolean => result !== 'refused' && result !== 'failed';

/** What a chain is checked with. An outsider has only the public key, and so cannot check MACs. */
export interface VerificationKeys {
  publicKey: KeyObject;
  /** `macsFrom`: the seq from which every entry must have a MAC. */
  server?: { sealer: Sealer; macsFrom: number };
}

export async function serverKeys(db: Db, sealer: Sealer): Promise<VerificationKeys> {
  return { publicKey: sealer.publicKey, server: { sealer, macsFrom: (await firstSeqWithMac(db)) ?? Infinity } };
}

export function isForged(link: StoredLink, previous: string | null, { server }: VerificationKeys): boolean {
  if (!server || link.details === null) return false;
  return hasMac(link) ? !hasGenuineMac(link, previous, server.sealer) : link.seq >= server.macsFrom;
}

/**
 * Follows one chain from its first entry. It checks the hashes, and rebuilds the item from the changes on record: so
 * an item that was altered in the database still shows after later events have carried the alteration along.
 */
export class ChainReplay {
  readonly choices = new RecordedChoices();
  readonly #keys: VerificationKeys;
  readonly #report: (link: StoredLink, fault: string) => void;
  #last: StoredLink | undefined;
  /** This is undefined where a fault or an erasure has left the content unknown. */
  #content: NamedContent | undefined = NO_CONTENT;
  #contentHash: string | undefined;
  #state: string | null = null;
  #progressHash: string | undefined;
  /** The first entry that has no details, and no erasure after it yet. */
  #stripped: StoredLink | undefined;

  constructor(keys: VerificationKeys, report: (link: StoredLink, fault: string) => void) {
    this.#keys = keys;
    this.#report = report;
  }

  /** What the item says after the entries so far. */
  get content(): NamedContent | undefined {
    return this.#content;
  }

  /** Checks the next entry, and returns its details unless they are missing or it has a fault. */
  take(link: StoredLink): Details | undefined {
    let details: Details | undefined;
    let fault = this.#faultInLink(link);
    if (link.details === null) this.#stripped ??= link;
    else if (!fault) {
      try {
        details = JSON.parse(link.details) as Details;
        fault = this.#follow(link, details) ?? this.#followProgress(link, details);
      } catch {
        fault = 'Its details are not as Buckslip writes them.';
      }
    }
    this.#last = link;
    if (fault) this.#report(link, fault);
    if (details && !fault) return details;
    [this.#content, this.#state, this.#progressHash] = [undefined, null, undefined];
    return undefined;
  }

  finish(): void {
    if (this.#stripped) this.#report(this.#stripped, 'Its details were removed, and no signed erasure follows.');
  }

  #faultInLink(link: StoredLink): string | undefined {
    const before = this.#last;
    if (link.position !== (before?.position ?? 0) + 1) return 'The entry before it in its chain is missing.';
    if (link.hash !== hashOf(link, before?.hash ?? null)) return 'It was changed, or the entry before it was.';
    if (link.details !== null && sha256(link.details) !== link.detailsHash) return 'Its details were changed.';
    const lostMac = before && hasMac(before) && link.details !== null && !hasMac(link);
    if (lostMac || isForged(link, before?.hash ?? null, this.#keys)) return 'No node of this server wrote it.';
    return link.seq > (before?.seq ?? 0) ? undefined : 'It is out of order.';
  }

  #follow(link: StoredLink, details: Details): string | undefined {
    if (link.event === ERASE) {
      const statement = erasureStatement(link, this.#last?.hash ?? null);
      if (!isSigned(statement, details.signature, this.#keys.publicKey))
        return 'It is an erasure that this server did not sign.';
      [this.#content, this.#contentHash, this.#stripped] = [NO_CONTENT, undefined, undefined];
      this.#progressHash = undefined;
    }
    if (tookPlace(link.result)) {
      if (this.#state !== null && link.from !== this.#state) {
        return `The item's state went from ${this.#state} to ${link.from} before it, with no entry.`;
      }
      this.#state = link.to;
    }
    if (!this.#content || details.contentHash === undefined) return undefined;
    const content = withChanges(this.#content, details.changes ?? {});
    if (content !== this.#content || !this.#contentHash) this.#contentHash = contentHash(content);
    this.#content = content;
    return this.#contentHash === details.contentHash
      ? undefined
      : "The item's content changed before it, with no entry.";
  }

  #followProgress(link: StoredLink, details: Details): string | undefined {
    const { progress, answer } = details;
    if (progress?.tally && answer && !this.choices.are(answer.request, progress.tally)) {
      return 'Its outcome rests on other answers than the trail records.';
    }
    if (tookPlace(link.result)) this.choices.add(details);
    if (!progress) return undefined;
    const isAsLeft = this.#progressHash === undefined || this.#progressHash === progress.before;
    this.#progressHash = progress.after;
    return isAsLeft ? undefined : "The item's request, people or timers changed before it, with no entry.";
  }
}
