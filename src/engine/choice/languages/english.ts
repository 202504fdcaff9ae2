import type { Language } from './language.ts';

const ITEM = 'request/claim/invoice/expense/expenses/order/purchase/payment/leave/contract/renewal/one';
const WORRY = `concern*/objection*/issue*/problem*/question*/comment*/queries/worries/changes/reservations/complaints`;

export const english: Language = {
  approve: `approve, approved, accept, accepted, authorise, authorised, authorize, authorized, granted, aproved,
    approval granted/given, i/we hereby? approve/accept/authorise/authorize this/it?,
    i/we hereby? approve/authorise/authorize this/the/your ${ITEM}, hereby/fully/all/happily approved,
    this/that/it is approved, it's/that's approved, ${ITEM} approved, the/this/your ${ITEM} is approved,
    i'm/i-am? happy/glad/pleased to approve this/it?, consider it/this approved, you have my approval`,
  yes: `yes, yep, yeah, yup, agree, agreed, i agree`,
  reject: `reject, rejected, decline, declined, deny, denied, refuse, refused, disapprove, disapproved,
    i/we must/have-to? reject/decline/deny/refuse, ${ITEM} rejected/declined/denied,
    this/that/it is rejected/declined/denied, i'm/i-am rejecting/declining`,
  no: `no, nope, no way, not approved/accepted/authorised/authorized, i? do-not/don't approve this/it?,
    i? cannot/can't/won't approve this/it?, disagree, i disagree`,
  tails: `by me, from my side/end, from me, on my side/end, for me, for payment/processing, to pay/proceed, in full,
    as requested/submitted/discussed/agreed/is/proposed/presented/usual/always/per-our-call, with thanks/pleasure,
    of course, now, today, works/is-fine/is-good/is-best/suits-me, works/is-fine/is-good/is-best for me, it is`,
  reasons: `because, as, since, due, for, this, it, the, sorry, on, about, regarding, re, from, too, not, no, wrong,
    missing, duplicate, over, and, i, we, per, before`,
  courtesy: `many/big? thanks, thank you/u, thanks/thank-you so/very much, thanks a lot, thanks again/all/both/team,
    thx, tks, ty, ta, cheers, much appreciated, kind/best/warm? regards, best, br, all the best, of course, gladly,
    with pleasure, sorry/apologies for/about the delay/wait, sorry/apologies for the late/slow reply/response/answer,
    have a good/nice/great/lovely/safe day/weekend/trip/week/one/holiday/time/evening, enjoy, good luck, well done,
    thanks/thank-you for checking/asking/sending/waiting/sorting/preparing this/it? over/out?,
    thanks/thank-you for the/your reminder/patience/help/note/update/details`,
  please: `please, pls, plz, kindly`,
  regret: `i'm/i-am? sorry but?, unfortunately, i'm afraid, regretfully, sadly`,
  goAhead: `you-can/you-may? go ahead, go ahead with it/this, go ahead and pay/book/order/buy/process/proceed it?,
    go for it, you-can/you-may? proceed, proceed with it/this/payment/the-payment/the-order, do it, do $, let's do it,
    pay/book/order/buy/process/send/ship it, pay $, ok, okay, sure, absolutely, certainly, definitely, by all means,
    that's/that-is/it's/this-is/all? fine/ok/okay/good, fine/ok/okay/good by/with/for me, carry on,
    that's/that-is fine/ok by/with me, all/this/that/it? looks/sounds good/fine/great/ok/right to-me?, lgtm,
    good/ok/fine to go/pay/proceed, all in order, perfect, great, no problem/problems/objection/objections/concerns`,
  harmless: `i-have/i-see/there-are? no further/other/more/major/real? ${WORRY}, not a problem, not an issue,
    without/with-no any/further? ${WORRY}/delay/hesitation/reservation, no rush/hurry/brainer, nothing further,
    no ${WORRY} or ${WORRY}, nothing else/more? to add/flag, no need to ask/check/wait/reply/call/come-back me/with-me? again?,
    no further/other/more? action/approval/approvals/sign-off is? needed/required/necessary, don't/do-not forget/worry,
    let me know if/when/should you need/have anything/any/more else/more/questions/help/further?, can't wait,
    let me know if there's/there-is/there-are anything/any else/questions/problems/issues?, let me know how it goes/went,
    let me know if anything else is needed, if you have any? questions/queries, if you need anything else/more/further?,
    any questions, as soon as possible, as soon as you can, when you can, when you get a chance, what a/an, why not $,
    at your earliest convenience, if it's/it-is? urgent, once again/more, just in time, just let me know, just ask/call/shout,
    i/i've/i-have? checked/reviewed/verified/confirmed $, i/i've/i-have checked/reviewed/verified/seen/read,
    ^ checked/reviewed/verified, all/been/and/receipts/figures/numbers checked/reviewed/verified, look/looking forward,
    checks/check out $, well/just under/below/within the? budget/limit, under/within the/our? budget/limit/policy,
    for checking/waiting/reviewing/confirming/clarifying/correcting/fixing, take care, will do, first class work/job,
    the first time, long overdue, not bad, couldn't agree more, before printing, consider the environment, as we agreed,
    in the next payment/pay? run, with the next payment/pay? run, by/before the? end of the? month/week/quarter/year`,
  nextTime: `next time, in the? future, going forward, from now on, for future`,
  warnings: {
    question: `^ who/what/why/how/where/which/whose, ^ is/are/was/were/does/did/has/can/could/would/shall/should/will
      it/this/that/you/we/i/he/she/they/there/the/these/those/anyone/someone, ^ do/have you/we/i/they, ^ right/correct $,
      wonder*, whether, question*, query, explain, clarif*, ^ or, or what/not, tell me what/why/who/how`,
    condition: `if, iff, unless, provided, providing, proviso, provision*, condition*, contingent, subject to, subj,
      assum*, presum*, suppos*, as/so long as, as soon as, once, when, whenever, until, till, til, after, afterwards, upon,
      pending, depend*, in case, in the event, on the basis/understanding, on/with the _ that, on receipt/delivery/completion,
      in principle/theory, tentative*, prelim*, permitting, otherwise, or else, barring, insofar, to the extent, caveat*,
      stipulat*, prerequisite, in return/exchange, ^ should/had/were, would, 'd, against a/an, with a/an/one, ^ with, then,
      where, following, ^ given, the moment/minute/day/second, ^ on`,
    retraction: `actually, wait, hold, holding, hang on, stop*, cancel*, retract*, withdr*, revok*, rescind*, revers*, undo,
      void, ignore, disregard, scratch, scrap, strike, forget, nevermind, second thought*, on reflection, my mind,
      take/taking it/that/this? back, kidding, joke*, joking, jk, sarcas*, lol, haha*, oops, whoops, mistak*, error,
      accident*, wrong*, typo, meant, i mean, correction, sorry, apolog*, reject*, declin*, deny, denied, refus*, veto*,
      disapprov*, unapprov*, abort*, recall*, too soon/early/fast, other/another/different, as if, yeah right, dreams,
      dead body, opposite, contrary, autocorrect, test, testing, that was for, was for`,
    deferral: `yet, later, still, tbc, tbd, maybe, perhaps, probably, possibly, likely, might, unsure, i think/guess/believe,
      for now, for the moment/time, meantime, postpon*, defer*, delay*, paus*, suspend*, freez*, frozen, park*, shelv*, on ice,
      abeyance, decid*, decision, consider*, reconsider*, think about/it, get/come/getting back, revert, let me, sleep on,
      will/ll/to/must/shall look/see/check/review/confirm/read/talk/speak/ask/discuss/answer/reply/respond/sign/call/tell,
      will/ll let you, a/closer/proper look, looking/checking/reviewing, await*, waiting, give me, stand by, draft, unofficial*,
      informal*, formal*, official*, final, to follow, let's talk/discuss/speak/see, call/see/ring me, out of the? office,
      ^ tomorrow/soon/shortly/eventually, ^ next _ $, automatic*`,
    limit: `only, just, except*, exclu*, apart/aside from, save for, other than, bar, minus, less, without, w o, partial*,
      partly, part, portion, half, rest, remainder, remaining, up to, max*, at most, cap, capped, ceiling, limit*, exceed*,
      more than, under/below/over/above/for/at/pay/reimburse/refund/make-it #, # of, # k, instead, rather, reduc*, lower*,
      deduct*, remov*, drop*, cut, omit*, leave/take/leaving out/off, leave/take the _ out/off, chang*, amend*, adjust*, modif*,
      revis*, eur, euro*, usd, gbp, chf, dollar*, pound*, percent, hundred, thousand, first/second/third/last, ^ for,
      #/one/two/three/four/five day/days/night/nights/week/weeks/month/months/unit*/licen*/seat*/item*/of, item/items/line/lines #,
      mostly, most, some, ish, almost, nearly, cheaper, economy, yourself, own pocket/expense/cost, on you, separate*, alone`,
    report: `approv*, authoris*, authoriz*, sign/signs/signed off, signoff, countersign*, signature, says, said, say, told,
      wrote, writes, according, apparently, alleg*, reportedly, heard, ^ by/per/from, behalf, pp, quote, quoting,
      his/her/their call/answer/reply/word*/ok, your call, up to _, agrees, consent, permission, green light, blessing,
      over to, has/have the last/final, was/is the answer/word/reply, ask _ $, check with`,
    negation: `no, not, 't, never, nope, nah, none, nothing, neither, nor, nobody, cannot, cant, dont, wont, isnt, doesnt,
      didnt, havent, shouldnt, unable, hardly, non`,
    reservation: `but, however, though, although, albeit, whereas, nevertheless, that said, need*, must, should, has/have/got to,
      requir*, make sure, ensure, before, beforehand, prior, check, verify, confirm, review, missing, lack*, outstanding, too _,
      below, inline, see my/the? comment*/note*/remark*/attach*, reserv*, concern*, doubt*, problem*, issue*, unclear, fix,
      resubmit*, redo, expect*, want*, insist*, reluctant*, protest, duplicate, twice, already paid, over budget, ask, keep it under`,
  },
  hedges: `^ if/unless/maybe/perhaps/probably/or/until/yet, unless, for now $, i think/guess $`,
  corrections: `actually, or, i mean/meant, make that, rather, no wait, then, otherwise`,
  secondThoughts: `just/only kidding/joking, scratch/ignore/disregard that, never mind, changed my mind, second thought*, take that back`,
  undecided: `yet, not sure, no idea, will/ll look/check/review/decide/see/get-back, let me look/check/think/see, haven't/have-not/didn't/did-not seen/see/looked/read/had/received/get/got, not mine/me/for-me, wait`,
  stops: `only if/when/once/after/for-the/up-to, if under/below/it's-under/it-is-under, provided that, on condition,
    do-not/don't/never pay/approve/process/book/order/proceed/release/go-ahead, hold this/it/off/on/payment/the-payment/that,
    on hold, not approved/yet, second thought*, take it/that/this back, changed my mind, scratch that, just kidding,
    ignore/disregard/cancel/withdraw/retract/revoke my/that/the-approval, i withdraw/retract/reject/meant, wait until/for,
    approval is? withdrawn/revoked/cancelled/conditional, this approval, my approval, stop the payment/order`,
  determiners: `the a an my your our his her their its of for these those each every`,
  auxiliaries: `will can is has may`,
  things: `account accounting admin agency agenda airfare allowance amount analysis application attachment audit balance bank
    bill board bonus booking books break budget business calendar campaign capex car card case cash catering category center
    centre cc claim client code colleague company conference contract copy cost course cover coverage credit customer data
    date day deadline deal delivery department dept desk detail dinner discount doc document documentation email end
    engineering equipment estimate event expense facilities family fare fee figure file finance flight folder form fund gl
    goods hardware holiday hotel hour hr id info information insurance invoice item january february march april may june july
    august september october november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday
    thursday friday saturday sunday journey kit laptop leave ledger legal licence license line list lunch mail manager
    marketing material meal meeting mileage money monitor month morning afternoon evening night note number nr offer office
    offsite operations opex ops order overtime paperwork payable payment payroll people period plan po policy portal price
    pricing procurement product programme project proposal purchase purchasing quarter rate receipt record ref reference refund
    reimbursement renewal rent report request research result run salary sales schedule scope seminar service sheet shipment
    side site software spend staff stock subscription summary supplier support system tax taxi team term thing ticket time
    timesheet tool total train training travel trip vacation value vat vendor venue version visit week weekend work workshop year`,
  ordinary: `i me we us you he she him they them it this that there here m s re ve ll am is are was were be been being have has
    had do does done doing will can could may and also as at by from in into on onto to with within via per about across
    against around back off out over through under up down along away so too very much many more really quite well all both
    any anything everything everyone everybody again always already now today tomorrow tonight yesterday soon asap early
    earlier ahead advance next new usual normal standard same such like than because since which who what how one two three
    further straight right directly promptly immediately quick fast swift timely together fully totally entirely enough
    good great nice fine ok okay excellent perfect lovely wonderful fantastic brilliant awesome amazing super solid clear
    clean tidy neat thorough fair reasonable sensible sound correct accurate complete valid justified worth worthwhile useful
    helpful important urgent happy glad pleased delighted proud safe smooth easy best better big hard long full ready due
    annual monthly internal general relevant appropriate legitimate acceptable straightforward necessary satisfied
    comfortable impressive productive successful restful exciting overdue competitive cheap current latest original
    thanks thank please congratulations congrats welcome luck fun job effort idea choice catch stuff news sense success
    help patience pleasure rest investment initiative deserve earn spent paid sent made got went gone kept took taken saw seen
    add agree align allocate appreciate arrange assign attach attend book bring buy carry celebrate charge chase close come
    continue copy discuss enjoy enter explanation feel find finish fit flag follow forward free get give go going handle hear
    hope include inform issue keep know learn let log look love make manage mark match meet mention move negotiate notify
    organise organize pass pay place post prepare proceed process provide put raise reach receive reimburse relax release
    remember remind reminder renew save see seem send set settle share ship sign sort speak spoke start submit supply take
    talk tell transfer try turn turnaround update upload use wish write x j fyi cheers regards yes sure thx etc`,
  endings: /(?<=...)(?:ing|ed|ly|es|s|e)$/,
};
