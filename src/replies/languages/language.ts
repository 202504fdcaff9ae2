/**
 * Every list is written in one notation. Case, accents and hyphens do not matter.
 *
 *   fine, all right     Commas part the entries.
 *   looks (good|fine)   One of these.
 *   [I] agree           This may be left out.
 *   confidential*       Any word that starts so, or with the star in front, that ends so.
 *   {it}                An entry of another list of the same language, or of its `parts`.
 *   {device}+           One or more.
 *   {name}              The sender's name, or a common given name.
 *   {Proper}            Any capitalised word that could be a name. Use it only where nothing else makes sense.
 *   {number}            Anything with a digit in it.
 *
 * A reply counts at once only if all of it is made of such entries. So a missing entry costs someone a confirmation,
 * but a wrong one may approve what nobody meant to: add only what is harmless wherever it stands.
 */
interface Lists {
  /** Says yes to the whole request, and can mean nothing else. */
  approve: string;
  /** The verb by itself, which with "please" asks someone else to approve. */
  toApprove: string;
  /** The bare word, which also answers a request for confirmation. */
  yes: string;
  /** Other answers to "Is that right?". */
  confirm: string;
  /** What is approved, where a number after it names it and cannot be an amount. */
  document: string;
  /** Goes well with a yes, but alone may only acknowledge the mail. */
  acknowledge: string;
  reject: string;
  no: string;
  /** Opens the reason in "Rejected because …". */
  because: string;
  /** Shows that a "no" is not a decision. */
  undecided: string;
  /** Opens the name of a choice that asks for something, such as "need more info". Its comment may be a question. */
  inquiry: string;

  greeting: string;
  /** Who is greeted, other than by name. */
  everyone: string;
  /** Thanks, apologies and the words that join phrases. */
  courtesy: string;
  please: string;
  /** Comments that are common, and cannot limit an answer. */
  harmless: string;

  /** These three lists never make a text acceptable. They give the reason for asking, and keep a word from being taken for a name. */
  condition: string;
  retraction: string;
  reservation: string;
  /** Other words that are not taken for a name, even with a capital letter. */
  commonWords: string;
  /** Opens an afterthought. */
  postscript: string;

  signOff: string;
  /** The line that a phone or an app adds, or that gives someone's working days. */
  device: string;
  /** The words of job titles and departments. */
  job: string;
  /** Words that belong to a title only beside one of those, since alone they may name what is bought: "Software". */
  field: string;
  /** Small words between those. */
  joiner: string;
  /** Ends the name of an organisation. */
  company: string;
  /** Stands beside a phone number or a link. */
  contact: string;
  /** What a mail program writes in brackets for a picture in a signature. */
  picture: string;
  /** What mail programs and gateways add to a subject. */
  subjectTag: string;
  /** The street in a postal address. */
  address: string;
  /** Opens a company's entry in a register, which goes on with names and numbers. */
  register: string;
  /** The words of a heading above a legal notice. */
  noticeHeading: string;
  /** How the first sentence of a legal notice or of a gateway's banner opens. */
  noticeOpens: string;
  /** How a later sentence may open, too. */
  noticeGoesOn: string;
  /** What notices are about. Each sentence has one of these. */
  notice: string;
  /** All other words that a notice may have. None may name a purchase, a payment, an approval or the writer. */
  noticeWords: string;
}

/** What mail programs write above a quote. These lists have accents as written, and only commas, `(a|b)` and `*`. */
export interface QuoteWords {
  /** The word before the date in "On 4 January, Ann wrote:". */
  on: string;
  wrote: string;
  /** Opens an attribution that has no date: "Quoting Ann:". */
  quoting: string;
  /** The title in "-----Original Message-----". */
  original: string;
  forwarded: string;
  /** Labels in a block of quoted headers. */
  from: string;
  to: string;
  dateOrSubject: string;
}

export type ListName = keyof Lists;

export interface Language extends Partial<Lists> {
  quotes: QuoteWords;
  /** Lists that only other lists refer to. */
  parts?: Record<string, string>;
}
