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
  tails: `by me, from my side/end, from me, on my side/end, for me,
    for payment/processing/reimbursement/purchase/booking, without changes/reservation,
    as per? our call/conversation/discussion/chat, as per your request, to pay/proceed, in full,
    as requested/submitted/discussed/agreed/is/proposed/presented/usual/always, with thanks/pleasure, of course,
    works/is-fine/is-good/is-best/suits-me, works/is-fine/is-good/is-best for me`,
  reasons: `as, for, this, it, the, sorry, too, not, no, wrong, missing, duplicate, over, and, i, we, per`,
  about: `because, since, due, on, about, regarding, re, from, before`,
  and: `and`,
  courtesy: `many/big? thanks, thank you/u, thanks/thank-you so/very much, thanks a lot, thanks again/all/both/team,
    thx, tks, ty, ta, cheers, much appreciated, kind/best/warm? regards, best, br, all the best, of course, gladly,
    with pleasure, sorry/apologies for/about the delay/wait, sorry/apologies for the late/slow reply/response/answer,
    have a good/nice/great/lovely/safe day/weekend/trip/week/one/holiday/time/evening, enjoy, good luck, well done,
    thanks/thank-you for checking/asking/sending/waiting/sorting/preparing this/it? over/out?,
    thanks/thank-you for the/your reminder/patience/help/note/update/details, sorry it/this took so long,
    sorry to keep you waiting, safe travels/trip/journey, ps, pps, ^ p/s $, talk/speak soon,
    seems fine/good/reasonable/fair`,
  please: `please, pls, plz, kindly`,
  regret: `i'm/i-am? sorry but?, unfortunately, i'm afraid, regretfully, sadly`,
  goAhead: `you-can/you-may? go ahead, go ahead with it/this, go ahead with the ${ITEM}/booking,
    go ahead and pay/book/order/buy/process/proceed it?, go for it, you-can/you-may? proceed,
    proceed with it/this/payment/the-payment/the-order, do it, do $, let's do it,
    pay/book/order/buy/process/send/ship it, pay $, ok, okay, sure, absolutely, certainly, definitely, by all means,
    that's/that-is/it's/this-is/all? fine/ok/okay/good, fine/ok/okay/good by/with/for me, carry on,
    that's/that-is fine/ok by/with me, all/this/that/it? looks/sounds good/fine/great/ok/right to-me?, lgtm,
    good/ok/fine to go/pay/proceed, all in order, perfect, great, no problem/problems/objection/objections/concerns`,
  harmless: `i-have/i-see/there-are? no further/other/more/major/real? ${WORRY} needed/required?, not a problem,
    not an issue, without/with-no any/further? ${WORRY}/delay/hesitation/reservation, no rush/hurry/brainer,
    nothing further, no ${WORRY} or ${WORRY}, nothing else/more? to add/flag,
    no need to ask/check/wait/reply/call/come-back me/with-me? again?,
    no further/other/more? action/approval/approvals/sign-off is? needed/required/necessary,
    don't/do-not forget/worry,
    let me know if/when/should you need/have anything/any/more else/more/questions/help/further?, can't wait,
    let me know if there's/there-is/there-are anything/any else/questions/problems/issues?,
    let me know how it goes/went, let me know if anything else is needed, if you have any? questions/queries,
    if you need anything else/more/further? $, any questions, as soon as possible, as soon as you can $,
    when you can $, when you get a chance $, what a/an, why not $, at your earliest convenience, once again/more,
    just in time, just let me know, just ask/call/shout, i/i've/i-have? checked/reviewed/verified/confirmed $,
    i/i've/i-have checked/reviewed/verified/seen/read, ^ checked/reviewed/verified,
    all/been/and/receipts/figures/numbers checked/reviewed/verified, look/looking forward, checks/check out $,
    well/just under/below/within the? budget/limit, under/within the/our? budget/limit/policy, thanks/thank-you for _,
    take care, will do, first class work/job, the first time, long overdue, not bad, couldn't agree more,
    as we agreed, in the next payment/pay? run, with the next payment/pay? run,
    by/before the? end of the? month/week/quarter/year, cost centre/center/code, ^ project/po/ref/account,
    we/they need this/it/them for/urgently, much needed, say hi/hello/thanks, same as last, as expected, as promised,
    good/glad/great/nice/happy/pleased to see/read, pay/reimburse the ${ITEM}/supplier/vendor/bill/full, is/are being,
    before month/year/quarter end, over to finance/accounts/payroll/procurement/purchasing/hr,
    i've/i-have told finance/accounts/payroll/hr`,
  goodwill: `good, great, nice*, fine, excellent, perfect*, lovely, wonderful, fantastic, brilliant, awesome, amazing,
    super*, solid, clear, tidy, thorough, fair, reasonable, sensible, correct, accurate, complete, valid, justified,
    worth*, useful, helpful, happy, glad, pleased, delighted, proud, safe, well, best, legitimate, straightforward,
    impressive, congrat*, welcome, fun, luck, sense, enjoy*, relax, deserv*, earned, appreciat*, thank*, love, agreed,
    discussed, planned, budgeted, match*, add/adds up, in order, pay, paid, book*, charg*, process*, proceed, order,
    buy, send, forward, file, code, allocate, post, reimburse, release, ship, submit, attach*, upload, inform, notify,
    know, copied, use, put, see you, urgent, asap, all there, fyi, available, cheap, copying, cc, was there, bargain,
    important, essential, smooth*, easy, success*, better, within, overdue, covered, ready, confirmed, raise, close,
    arrange, schedule, transfer`,
  nextTime: `next time, in the? future, going forward, from now on, for future`,
  warnings: {
    question: `^ who/what/why/how/where/which/whose,
      ^ is/are/was/were/does/did/has/can/could/would/shall/should/will
        it/this/that/you/we/i/he/she/they/there/the/these/those/anyone/someone,
      ^ do/have you/we/i/they, ^ right/correct $, wonder*, whether, question*, query, explain, clarif*, ^ or,
      or what/not, tell me what/why/who/how`,
    condition: `if, iff, unless, provided, providing, proviso, provision*, condition*, contingent, subject to, subj,
      assum*, presum*, suppos*, as/so long as, as soon as, once, when, whenever, until, till, til, after, afterwards,
      upon, pending, depend*, in case, in the event, on the basis/understanding, on/with the _ that,
      on receipt/delivery/completion, in principle/theory, tentative*, prelim*, permitting, otherwise, or else,
      barring, insofar, to the extent, caveat*, stipulat*, prerequisite, in return/exchange, ^ should/had/were, would,
      'd, against a/an, with a/an/one, ^ with, then, where, following, ^ given, the moment/minute/day/second, ^ on,
      and i/we will/ll/can, and it/this/that is/s/will/can, while, ^ as a/an, being`,
    retraction: `actually, wait, hold, holding off/it/this/back, hang on, stop*, cancel*, retract*, withdr*, revok*,
      rescind*, revers*, undo, void, ignore, disregard, scratch, scrap, strike, forget, nevermind, second thought*,
      on reflection, my mind, take/taking it/that/this? back, kidding, joke*, joking, jk, sarcas*, lol, haha*, oops,
      whoops, mistak*, error, accident*, wrong*, typo, meant, i mean, correction, sorry, apolog*, reject*, declin*,
      deny, denied, refus*, veto*, disapprov*, unapprov*, abort*, recall*, too soon/early/fast,
      other/another/different, as if, yeah right, dreams, dead body, opposite, contrary, autocorrect, test, testing,
      that was for, was for, send/go/put/push/hand it/this/that back, against it/this/that, is/are/s off/out/over $,
      i/you wish`,
    deferral: `yet, later, still, tbc, tbd, maybe, perhaps, probably, possibly, likely, might, unsure,
      i think/guess/believe, for now, for the moment/time, meantime, postpon*, defer*, delay*, paus*, suspend*,
      freez*, frozen, park/parked it/this, parked, shelv*, on ice, abeyance, decid*, decision, consider*, reconsider*,
      think about/it, get/come/getting back, revert, let me, sleep on,
      will/ll/to/must/shall look/see/check/review/confirm/read,
      will/ll/to/must/shall ask/answer/reply/respond/sign/call/tell,
      will/ll let you, a/closer/proper look, looking/checking/reviewing, await*, waiting, give me, stand by, draft,
      unofficial*, informal*, formal*, official*, final say/word/answer/ok, back burner, sit on, leave it/this,
      to follow, call/see/ring me, out of the? office, ^ tomorrow/soon/shortly/eventually, ^ next _ $, automatic*,
      discuss, talk, speak, chat, revisit, run it/this past/by, come back, let's, lets, let us, pick it/this/that up,
      seem*, appear*, kind/sort of, go/going/look/read over/through/into, make the call`,
    limit: `only, just, except*, exclu*, apart/aside from, save for, other than, bar, minus, less, without, w o,
      partial*, partly, part, portion, half, rest, remainder, remaining, up to, max #/of, # max, maximum, maximal*,
      at most, cap, capped, ceiling, limit*, exceed*, more than,
      under/below/over/above/for/at/pay/reimburse/refund/make-it #, # of, # k, instead, rather, reduc*, lower*,
      deduct*, remov*, drop*, cut, omit*, leave/take/leaving out/off, leave/take the _ out/off,
      change/changes/changed/changing, amend*, adjust*, modif*, revis*, eur, euro*, usd, gbp, chf, dollar*, pound*,
      percent, hundred, thousand, second, third, first/last _? item*/line*/one/two/three/night*/day*/instal*, ^ for,
      #/one/two/three/four/five day/days/night/nights/week/weeks/month/months/unit*/licen*/seat*/item*/of,
      item/items/line/lines #, mostly, most, ish, almost, nearly, cheaper, economy, yourself, own pocket/expense/cost,
      on you, separate*, alone, that is $, i e, namely, that/this/which covers/applies, some of,
      the _ _? we/i/you can/will/ll/pay, himself, herself, themselves, pay/reimburse/refund/cover the/his/her/their _,
      old/standard/original/usual/normal/previous rate/price/amount/fare, ^ at, keep the _ open/back/aside, private*,
      personal, unpaid`,
    report: `approv*, authoris*, authoriz*, sign/signs/signed off, signoff, countersign*, signature, says, said,
      they/people say, told, wrote, writes, according, apparently, alleg*, reportedly, heard, ^ by/per/from, behalf,
      pp, to quote, quoting, his/her/their call/answer/reply/word*/ok, your call, up to _, agrees, consent,
      permission, green light, blessing, over to, has/have the last/final, was/is the answer/word/reply, ask _ $,
      to agree, agreeing, get _ to, i hear/understand/gather`,
    negation: `no, not,
      don't/doesn't/didn't/can't/couldn't/won't/wouldn't/shouldn't/mustn't/isn't/aren't/wasn't/weren't,
      haven't/hasn't/hadn't/needn't/ain't/shan't, never, nope, nah, none, nothing, neither, nor, nobody, cannot, cant,
      dont, wont, isnt, doesnt, didnt, havent, shouldnt, unable, hardly, non`,
    reservation: `but, however, though, although, albeit, whereas, nevertheless, that said, need*, must, should,
      has/have/got to, requir*, make sure, ensure, before, beforehand, prior, check, verify, confirm, review, missing,
      lack*, outstanding, too _, below, inline, see my/the? comment*/note*/remark*/attach*, reserv*, concern*, doubt*,
      problem*, issue*, unclear, fix, resubmit*, redo, expect*, want*, insist*, reluctant*, protest, duplicate, twice,
      already paid, over the? budget, ask, keep it/this/costs under/within/below/to, stay under/within/below, first,
      get a/an/two _? quote*, get/have it/this/them/the _? checked/reviewed/verified/signed`,
  },
  hedges: `^ if/unless/maybe/perhaps/probably/or/until/yet, unless, for now $, i think/guess $`,
  corrections: `actually, or, i mean/meant, make that, rather, no wait, then, otherwise`,
  secondThoughts: `just/only kidding/joking, scratch/ignore/disregard that, never mind, changed my mind,
    second thought*, take that back`,
  undecided: `yet, not sure, no idea, will/ll look/check/review/decide/see/get-back, let me look/check/think/see,
    haven't/have-not/didn't/did-not seen/see/looked/read/had/received/get/got, not mine/me/for-me, wait,
    not the approver/right, ^ try/ask _ $`,
  stops: `only if/when/once/after/for-the/up-to, if under/below/it's-under/it-is-under, provided that, on condition,
    do-not/don't/never pay/approve/process/book/order/proceed/release/go-ahead,
    hold this/it/off/on/payment/the-payment/that, on hold, not approved/yet, second thought*, take it/that/this back,
    changed my mind, scratch that, just kidding, ignore/disregard/cancel/withdraw/retract/revoke my/that/the-approval,
    i withdraw/retract/reject/meant, wait until/for, approval is? withdrawn/revoked/cancelled/conditional,
    this approval, my approval, stop the payment/order, was sent in-error/by-mistake, ignore/disregard the above,
    before paying/ordering/booking, before you/we pay/order/book, please/kindly wait/hold/stop`,
  determiners: `the a an my your our his her their its of for these those each every`,
  auxiliaries: `will can is has may`,
  things: `account accounting admin agency agenda airfare allowance amount analysis application attachment audit
    balance bank bill board bonus booking books break budget business calendar campaign capex car card case cash
    catering category center centre cc claim client code colleague company conference contract copy cost course cover
    coverage credit customer data date day deadline deal delivery department dept desk detail dinner discount doc
    document documentation email end engineering equipment estimate event expense facilities family fare fee figure
    file finance flight folder form fund gl goods hardware holiday hotel hour hr id info information insurance invoice
    item january february march april may june july august september october november december jan feb mar apr jun jul
    aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday journey kit laptop leave ledger
    legal licence license line list lunch mail manager marketing material meal meeting mileage money monitor month
    morning afternoon evening night note number nr offer office offsite operations opex ops order overtime paperwork
    payable payment payroll people period plan po policy portal price pricing procurement product programme project
    proposal purchase purchasing quarter rate receipt record ref reference refund reimbursement renewal rent report
    request research result run salary sales schedule scope seminar service sheet shipment side site software spend
    staff stock subscription summary supplier support system tax taxi team term thing ticket time timesheet tool total
    train training travel trip vacation value vat vendor venue version visit week weekend work workshop year
    accommodation agreement auditor award baby birthday breakdown cab candidate certification chair class consultant
    contractor coffee demo deposit drink exam exhibition fair feedback food forecast fuel gift guest hire home
    honeymoon house idea import job kickoff kid launch lease lesson maintenance membership migration move name
    onboarding option overview parking partner party phone photo pilot presentation printer process progress purpose
    quote quotation rail rental repair replacement role rollout room saving server session setup shipping show slide
    sponsorship spreadsheet stay story summer summit sun talk travels upgrade visa warehouse weather wedding winter
    writeup`,
  ordinary: `i me we us you he she him they them it this that there here m s re ve ll am is are was were be been being
    have has had do does done doing will can could may and also as at by from in into on onto to with within via per
    about across against around back off out over through under up down along away so too very much many more really
    quite well all both any anything everything everyone everybody again always already now today tomorrow tonight
    yesterday soon asap early earlier ahead advance next new usual normal standard same such like than because since
    which who what how one two three further straight right directly promptly immediately quick fast swift timely
    together fully totally entirely enough good great nice fine ok okay excellent perfect lovely wonderful fantastic
    brilliant awesome amazing super solid clear clean tidy neat thorough fair reasonable sensible sound correct
    accurate complete valid justified worth worthwhile useful helpful important urgent happy glad pleased delighted
    proud safe smooth easy best better big hard long full ready due annual monthly internal general relevant
    appropriate legitimate acceptable straightforward necessary satisfied comfortable impressive productive successful
    restful exciting overdue competitive cheap current latest original thanks thank please congratulations congrats
    welcome luck fun job effort idea choice catch stuff news sense success help patience pleasure rest investment
    initiative deserve earn spent paid sent made got went gone kept took taken saw seen add agree align allocate
    appreciate arrange assign attach attend book bring buy carry celebrate charge chase close come continue copy
    discuss enjoy enter explanation feel find finish fit flag follow forward free get give go going handle hear hope
    include inform issue keep know learn let log look love make manage mark match meet mention move negotiate notify
    organise organize pass pay place post prepare proceed process provide put raise reach receive reimburse relax
    release remember remind reminder renew save see seem send set settle share ship sign sort speak spoke start submit
    supply take talk tell transfer try turn turnaround update upload use wish write x j fyi cheers regards yes sure
    thx etc anyway finally indeed certainly definitely obviously clearly exactly especially particularly personally
    accordingly overall ever often lot lots plenty bit little few several whole entire own last previous recent
    upcoming coming future quarterly weekly yearly daily regular routine modest small large huge strong high low late
    busy open available able key essential vital critical valuable beneficial efficient effective economical
    affordable smart wise decent detailed organised transparent consistent compliant eligible attached enclosed
    interesting fab fabulous terrific splendid superb spot top warm cool kind lucky keen grateful thankful excited
    hello hi during between among towards someone somebody something ourselves mine yours ours heads bought brought
    built came caught found gave given heard knew known led left met ran read shown sold taught thought understood won
    written flew flown drove accept achieve act advise allow answer apply archive ask assist benefit call capture
    collect communicate contact coordinate create deliver demonstrate describe develop drive earmark enable encourage
    execute expedite explain finalise finalize fly grab grow happen highlight host implement improve invite join kick
    lead live perform pick present print prioritise push rebill recharge recommend reconcile recover reflect register
    represent resolve return route secure serve show stay tag tally thrill track trust understand watch win wrap
    copied applied supplied tallies noted some`,
  endings: /(?<=...)(?:ing|ed|ly|es|s|e)$/,
};
