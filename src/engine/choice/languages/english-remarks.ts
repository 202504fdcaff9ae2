import type { Remarks } from './language.ts';

const BE = `is/are/am/s/re/m/was/were`;
const IT = `this/it/that/these/they`;
const DAY = `monday/tuesday/wednesday/thursday/friday`;
const PERIOD = `week/month/quarter/year/time/summer/winter/spring/autumn`;
const REGULAR = `annual/yearly/monthly/quarterly/regular/recurring/routine/planned/scheduled`;
const VERY = `very/really/so/such-a/pretty`;
const HELPS = `help/helps/speed-up/speeds-up/improve/improves/benefit/benefits/boost/boosts/simplify/save/saves`;
const GREAT =
  `great/excellent/fantastic/brilliant/wonderful/impressive/useful/valuable/reliable/` +
  `sensible/thorough/lovely/worthwhile/helpful/exciting/trusted`;
const BETTER = `better/cheaper/clearer/faster/quicker/simpler/easier/tidier/nicer/lower`;
const COPYING = `adding/added/copying/copied/cc/cc'ing/cc'd/ccing/looping/looped`;
const FOR_NEWS =
  `for visibility/awareness/info/information/reference/transparency/context/the-record/` +
  `the-records/her-records/his-records`;
const CODE =
  `cost-centre/cost-center/cost-code/charge-code/code/project/po/gl/gl-account/account/` +
  `reference/ref/contract-number/job/wbs/budget-code`;

export const englishRemarks: Remarks = {
  remarks: `we/they/~ really/urgently/badly/also? need/needs the/these/those/new/extra/a-new/a-spare ~ for the/our ~,
    we/they/~ really/urgently/badly/also? need/needs this/it/these/them for the/our ~,
    the/these/this ~? ${BE} essential/vital/important for the/our ~, our ~ requires/require a/an/the? ${REGULAR} ~,
    we ${BE} short-of/running-low-on/running-out-of ~ in/at/for the/our ~,
    the/our ~ runs/run/is-running/are-running out/low of/on ~,
    the/our old/current/existing ~ ${BE}
      broken/failing/worn-out/obsolete/outdated/dying/full/slow/unreliable/falling-apart,
    the/our old/current/existing ~ keeps/keep _,
    the/our old/current/existing? licence/license/subscription/warranty/lease expires/runs-out,
    the/our old/current/existing ~ expires/ends/runs-out/broke/died/failed,
    the/our current/existing/old contract/lease/agreement expires/ends/runs-out,
    the/our ~ ${BE} due/overdue for a/an/its? service/replacement/renewal/upgrade/maintenance,
    ${IT} also? covers/cover/funds/pays-for the/our ~ at/for/in/of the/our/@ ~?,
    ${IT} also? covers/cover/funds/pays-for the/our ${REGULAR} ~,
    ${IT} also? replaces/replace/renews/supports/support/relates-to the/our/a/an ~,
    ${IT} replaces the one that broke/failed/died, ${IT}/the-invoice/the-order/the-payment ${BE} for the/our ~ ~,
    ${IT} ${BE} for the/our ~ at/for/in/of the/our/@ ~?,
    ${IT} ${BE} the/our ~?
      fee/retainer/premium/licence/license/membership/charge/cost/subscription/renewal/bill/invoice/rent/parts for/of
      the/our/@ ~?, ${IT} ${BE} the/our/a/an ${REGULAR} ~, ${IT} ${BE} part of ~,
    ${IT}? ${BE}? the? same ~? as last/every ${PERIOD}, ${IT}? ${BE}? the? same ~ as ~,
    ~ ${BE} a/an/our/the? legal/regulatory/statutory/safety/top/key? priority,
    the/this/it ~? ${BE} a legal/regulatory/statutory/safety requirement for-our? ~?,
    ${IT}/~ will/ll/should? really? ${HELPS} ~/you, ${IT}/~ will/ll/should? really? help/helps,
    ${IT} will/ll/should? keeps/keep/makes/make ~
      compliant/safe/secure/running/going/moving/happy/easier/faster/simpler/safer,
    ${IT}/the ~? will/ll/should? make/makes a real/big/huge? difference, ${IT} gives/will-give us/them/the-team ~,
    we/they/i/~ really? use/uses/love/loves/like/value/swear-by this/these/it/them/the-new ~?,
    we/the-team rely/relies on it/them/these/this,
    we/they/i/~ has/have/ve? always? used/worked-with/dealt-with/met/visited ~,
    ~ has/have? recommended/requested this/it/these/them, we/they/~ has/have/ve been using/working-with/asking-for ~,
    we/they/~ ${BE} hiring/growing/expanding/hosting/exhibiting/attending/presenting/training ~?,
    we/they/~ ${BE} handling/organising/organizing/leading/managing/covering/coordinating/installing ~,
    we/they/~ will/ll handle/organise/organize/lead/run/manage/cover/coordinate/install/attend/present/host/join ~,
    who/he/she/they/~ handles/manages/leads/runs/organises/organizes/looks-after ~,
    the/our ~ ${BE}/has/have/will? start/starts/starting/started/join/joins/joining/joined/opens/launches us/the-team?,
    ~ ${BE} expecting us/you, ~/the-goods/the-delivery has/have? arrived,
    ~/the-goods has-been/have-been/was/were delivered/installed/completed/received,
    ~ has/have the bank? details/background/context, i ${BE}/will-be/ll-be in/at ~ on/next/this ${DAY}/week,
    the office ${BE} closed on ${DAY},
    the/this/these/that/it/they/your ~? ${BE}/will-be/ll-be/look/looks/sounds ${VERY}? ${GREAT},
    ~ ${BE}/will-be/ll-be/look/looks/sounds ${VERY}? thrilled/delighted/grateful/excited/keen,
    ~/that/it/this/they? ${BE}/will-be/looks-like/sounds-like/seems-like? a/an? ${VERY}? ${GREAT} ~,
    ~? ${BE}/looks-like/sounds-like a/an ${VERY}? good/fair/reasonable/small
      price/deal/choice/fit/opportunity/investment/cause,
    ${IT}? ${BE}? a/an? much/far/even/a-lot? ${BETTER} price/deal/rate? than
      expected/planned/budgeted/before/usual/ever,
    ${IT}? ${BE}? a/an? much/far/even/a-lot? ${BETTER} price/deal/rate? than i/we expected/thought/feared/hoped/budgeted
      it-would-be?,
    ${IT}? ${BE}? a/an? much/far/even/a-lot? ${BETTER} price/deal/rate? than last/the-last/the-previous
      ${PERIOD}/one/quote/~ s?,
    ${IT}? ${BE}? much/far/a-lot? better/clearer value? than the first/old/last/previous draft/version/supplier/~,
    ${IT}? ${BE}? much/far/a-lot? ${BETTER} than hiring/renting/buying/leasing/replacing/repairing ~,
    the/your/this ~? ${BE} much/far/a-lot? clearer/easier/simpler/tidier/faster to-read/to-use/to-follow? than the ~
      one?, ${IT}? ${BE}? much/far/even/a-lot better/clearer/tidier ~?,
    ${IT}? ${BE}? more than fair/reasonable/justified/deserved,
    i-am/i'm? ${VERY}? pleased/delighted/impressed/thrilled with/by ~,
    i-am/i'm? ${VERY}? pleased/delighted/impressed/thrilled/happy with how ~ turned-out/went/is-going,
    i-am/i'm? happy/glad to support/back/fund/sponsor this/it/you $,
    ${VERY}? well/nicely negotiated/spotted/prepared/presented/handled/organised/written/argued,
    good/great/nice/smart/wise work/job/move/call/choice going/negotiating/finding/getting? on/with? ~,
    kudos/congratulations/congrats/well-done/thanks/credit to ~/you and-@/and-the-team?,
    happy/merry new-year/christmas/easter/holidays to you and ~, thanks/thank-you for staying/keeping/being on top of ~,
    thanks/thank-you for turning ~ around so? quickly/fast?, i/we? really? appreciate ~,
    good-luck/best-of-luck/all-the-best/best-wishes/fingers-crossed/have-fun for/with/at/in/on the/your ~,
    i/we? wish/wishing you/them/him/her/~ all? ~, i? hope ~ goes/go/went well/smoothly,
    i? hope ~/you/the-little-one feel/feels/get/gets/is/are better, you deserve ~,
    drive/travel/fly safely/safe/carefully, switch off properly?, get some rest, stay warm/safe,
    take lots-of/plenty-of/some? photos/pictures, bring me/us? back? some/a chocolate*/souvenir*/sun*,
    send me/us a postcard, say/give/pass-on/send hello/hi/my-best/my-regards/my-thanks to ~, thank ~,
    let's/we-can/we'll? catch up, let's have/grab/get a? lunch/coffee, see you at the ~, tell me all about it/~,
    i-am/i'm/i-have/i've/i? ${COPYING} in? ~ in/here? ${FOR_NEWS}, i-am/i'm/i-have/i've/i? ${COPYING} in? @ @? in? $,
    i-am/i'm/i-have/i've/i? ${COPYING} in? ~ to/on/in/into the/this? thread/mail/email/copy/cc,
    he/she/they/~ ${BE} aware/in-the-loop/in-copy/on-copy/in-cc,
    keep me/us/~ posted/updated/informed/in-the-loop/in-copy/on-copy/copied, let ~ know $,
    let me/us know how ~/you goes/went/get-on,
    i/i've/i-have forwarded/passed/sent it/this/the-invoice on? to the? bookkeep*/accountant/accounts/finance/payroll,
    share/circulate your/the notes/slides/learnings/takeaways/findings/photos/news with ~,
    save/file/store/keep/put/upload a/the copy in/on/to/for ~,
    add/put/enter ~/the-dates to/in/into/on the/our/your ~? calendar/tracker/register/planner/rota/inventory,
    coordinate/liaise with @/it/the-team/the-vendor/the-supplier on/about ~,
    contact/ask/reach-out-to @/me with any questions, update the ~? register/tracker/calendar/inventory/rota,
    we-have/there-is/there's room/space in the ~? budget for-this/for-it? $,
    we-have/there-is/there's the? budget for this/it this-year/this-quarter? $,
    ${IT} one? ${BE} billable/rechargeable/chargeable to ~, ${IT} will/should? pay/pays for itself within-a-year?,
    i ${BE}/will-be/ll-be out/off/away on/next/this/from ${DAY}/week, @ is my deputy, ${IT} ${BE} our busy/busiest ~,
    feel free to contact/call/email/invite ~ directly?, the/our/my? ${CODE} number/code/no/id? is? ~/a? #,
    the/our/my? cost-centre/cost-center/cost-code/project-code/budget-code/department/dept is? @,
    use/quote/reference/mention/under/against/to the? ${CODE} number/code? ~/a? #,
    ${IT} comes/come/goes/falls/sits/is-paid/is-funded out-of/from/under/within/on the/our ~ budget/allowance/project,
    book/charge/code/put/allocate/post it/this/them to/against/on/under the/our ~
      budget/project/account/cost-centre/cost-center, ${IT} was/is in the plan/budget/forecast,
    we/they/~ really/urgently/badly? need/needs the/these/those/this/it/them/new/extra ~? over/during @/summer/winter,
    we/they always? buy/order from them/@, they always deliver on-time?,
    keep me/us/~ posted/updated/informed/in-the-loop on/about how ~ goes,
    keep me/us/~ posted/updated/informed/in-the-loop on/about the? delivery? ~,
    send/share me/us? the/your slides/notes/photos afterwards?, hand over to @ before-you-leave/before-you-go?,
    file/archive/save it/this/the-invoice/a-copy with/in/under ~,
    code/allocate/charge/book it/this? to internal order #, code/allocate it/this to it ~,
    the/our ~? meeting/standup/party has moved to ${DAY}, i ${BE} travelling/traveling/away/back,
    the? budget-holder/contact/lead is @, safe flight/flights/drive, take it easy, rest up, spot on,
    i hope the weather holds, hope the weather holds, it should/will be a? good/great/fun one?,
    i'm/i-am? fully? on board with this/it $, i'm/i-am? ${VERY}? happy with the/this proposal/plan/approach,
    the/this/these/that/it ~? ${BE}/will-be ${VERY}? relevant/useful/helpful/valuable/beneficial/ideal/great to/for ~,
    this/that/it will-be/ll-be/is/s good for morale/business/the-team,
    the/this/that/it ~? ${BE}/will-be a ${VERY}? good/great place/chance/opportunity for-him/for-her/for-them/for-you?
      to meet/learn/network/grow ~?, ${IT} fits/aligns well? with our ~, ${IT} ${BE} consistent/in-line with the/our ~,
    he/she/they has/have the background/context`,
  asides: `please, fyi, just fyi, for reference/info/context/background, for the record, for your information, also,
    and, too, as well, again, now, soon, already, anyway, as ever/always/usual, a lot, daily, on/next/this ${DAY},
    at lunch, from/for me, next/this/last/every/all ${PERIOD}, every/all day, all the time, for years/months/ages,
    since #, so quickly/fast, at the end of ~/the-month/the-year,
    for/in/at/on/with/across/through/during/throughout/over the/our/your/their ~, in @, on the invoice/remittance/order,
    by the way, btw, on another note, yesterday, all next/this week, for the year/quarter, on site, to me, on this`,
  links: `for, of, in, from, and, across, to/at/on/with the/our/your/their/us/them/this/it/@, to/at a/an`,
  pronouns: `it, this, that, these, them, they, us, me, him, her, everyone`,
  neverNouns: `i, you, he, she, we, am, are, were, be, been, being, have, do, does, could, shall, s, re, ve, ll, m, d,
    to, by, as, so, than, that, which, who, whom, because, since, whilst, lest, despite, unlike, via, per, against,
    about, above, beyond, within, outside, over, under, up, down, out, off, back, away, aside, there, here, now, any,
    anything, some, something, either, more, few, fewer, one, three, four, five, six, ten, single, last, next, very,
    quite, too, even, soon, given, granted, failing, allowing, willing, sans, ex, bar, plus, versus, else`,
  delicate: `payment*, pay, paying, paid, invoice*, claim*, request*, order, amount*, total*, sum, price*, quote*,
    quotation*, bid*, discount*, money, fund, funds, funding, budget*, cash, refund*, credit, deposit*, transfer,
    receipt*, proof, evidence, document*, paperwork, form, forms, contract, contracts, agreement*, detail*, number*,
    figures, iban, case, justif*, assessment*, breakdown*, waiver*, certificate*, po, answer*, reply, response, message,
    mail, email, thread, verdict*, vote*, opinion*, view, views, input, thoughts, say, word, nod, go, ahead, ok, okay,
    yes, signal, clearance*, sign*, ratif*, endors*, scrutiny, vetting, audit, investigat*, inquiry, negotiation,
    renegotiat*, objection*, legal, lawyer*, compliance, board, director*, cfo, ceo, boss, committee, management,
    authority, finance, fraud*, scam*, waste, mess, end, minimum, rival*, alternative*, elsewhere, hotel*, flight*,
    taxi*, train, fare*, meal*, dinner*, lunch*, drink*, alcohol, mileage, ticket*, accommodation, travel, days, night*,
    week, weeks, monday, tuesday, wednesday, thursday, friday, tomorrow, salary, own, yours, trial, sample*, cheap*,
    smaller, basic, previous, earlier, information, delivery, goods, arrival, completion, acceptance, verification,
    validation, confirmation, strings, spirit, court, paper, insurance, release, purchase, first, initial, base, phase*,
    stage*, share, item*, instalment*, installment*, fraction, acknowledg*, estimate*, checks, day one, leg, dispute*,
    commitment, assurance*, ruling`,
  leadIns: `just? fyi, btw, for reference/info/context/background/the-record/your-information, on another note`,
};
