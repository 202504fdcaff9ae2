/** What mail clients, gateways and people put around a message. Each is a list of patterns, with commas between. */
export interface Language {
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
  greeting: string;
  /** Who is greeted, other than by name. */
  everyone: string;
  signOff: string;
  /** Opens the line that a phone or an app adds. */
  sentFrom: string;
  /** Part of the name of a phone or an app. */
  device: string;
  /** The other words of that line. */
  deviceFiller: string;
  /** The start of a word in a job title. */
  job: string;
  /** Opens an afterthought. */
  postscript: string;
  /** Said by a gateway's warning above the message. */
  banner: string;
  /** Makes a short line an aside that every mail of this sender has: on saving paper, or on working days. */
  aside: string;
  /** Makes a line a notice by itself. */
  notice: string;
  /** Two of these make a legal footer. */
  legal: string;
  /** One of these carries a footer or a banner on. */
  smallPrint: string;
  /** Names the business at hand, which a footer cannot know of. */
  matter: string;
  /** The first person, which footers and banners do not use. */
  myself: string;
}
