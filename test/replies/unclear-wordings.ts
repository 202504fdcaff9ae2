// Model-written and model-labelled.
import { replies } from './wordings.ts';

/** Neither an approval nor a rejection. */
export const UNCLEAR = replies(`
  Approved?
  Approved？
  ¿Aprobado
  Approved 🤔
  Approved 👎
  Approved, right
  Approved, thanks is this the right amount
  Approved. Is this the same trip as last month
  Approved. What's the second line for?
  Approve or reject
  Approve / Reject
  Reject / Approve
  [ ] Approve⏎[x] Reject
  ☐ Approve
  ❌ Approve
  Approved-ish
  Approved if under 500
  Approved⏎if the receipts match
  Approved, provided that Dana agrees.
  Approved subject to budget.
  Approved pending receipts
  Approved, as long as it stays in budget.
  Approved once legal has seen it.
  Approved, assuming the dates are right.
  Approved on the understanding that it is a one-off.
  Approved, on the understanding that the client pays.
  Approved in principle.
  Approved. Should the price go up, come back to me.
  Approved, budget permitting.
  Approved (provisionally)
  Approved⏎Tentatively
  Approved, but send me the receipt first.
  Approved. Get a second quote first.
  Approved. Make sure it stays under the cap.
  Approved. Pay after delivery.
  Approved. Pay on delivery.
  Approved, with Dana's agreement.
  Approved. Dana has to agree too.
  Approved. It needs the CFO as well.
  Approved for 300
  Approved for the train only.
  Approved, except for the minibar.
  Approved up to €250.
  Approved: 300 EUR
  Approved, 300
  Approved: the train ticket.
  Approved: flights. Rejected: hotel.
  Approve the flights
  I approve the hotel part.
  Approved minus the wine.
  Approved. Take the wine off.
  Approved, two days instead of five.
  Approved. The dinner is on you.
  Approved, economy class.
  Approved by Dana last week
  Approved - by finance, I still have to look
  Approved, says Dana.
  Approved, according to procurement.
  Approved is what Dana told me.
  Approved budgets are on the intranet.
  Approved suppliers only, please.
  Approval is not mine to give.
  Approving this would break policy.
  Approve? Not a chance.
  Approved... not!
  Approved. Just kidding.
  Approved. Oops, wrong thread.
  Approved⏎⏎Actually no.
  Approved⏎⏎Nevermind
  Approved. Scratch that.
  Approved. I take that back.
  Approved. On second thought let's talk.
  Approved. Belay that.
  Approved. Consider this countermanded.
  Approved. Sit on it for a week.
  Approved. Keep it on the back burner.
  Approved. Put it on ice.
  Approved. That was meant for the other claim.
  Approved. My cat walked on the keyboard.
  Approved. Do not pay yet.
  Approved. Don't release the money.
  Approved. I'll confirm tomorrow.
  Approved, I think.
  Approved, see my comments below.
  Approved, when pigs fly.
  Approved, in your dreams.
  Approve tomorrow
  Approve later
  Please approve
  Dana, approve this please.
  I will approve it on Monday.
  I would approve
  I can approve once I have the receipt.
  Not approved yet
  Not approved until I see the receipt.
  Not yet.
  Not sure.
  I cannot approve this yet.
  Can't approve from my phone, will do it later.
  Yes, received.
  Yes, I saw it.
  Yes, I'll look at it.
  Yes but not now
  Yes and no
  Yes, no.
  Yes?
  Yes, that is my cost centre.
  Yes, go ahead and ask Dana.
  Yesterday I was out.
  OK
  👍
  Thanks
  Noted.
  No idea
  No problem
  No-one told me about this.
  No, go ahead.
  No, that's fine.
  No, approved.
  No, not yet.
  No, I haven't seen it. Will look tonight.
  No. 4410 is the cost centre.
  No?
  Rejected?
  Reject if it is over 500.
  Reject, unless Dana wants it.
  Rejected claims go to Dana.
  Rejected by finance, wasn't it?
  Reject. Actually, approve.
  Rejected. Just kidding!
  Approved, sofern das Budget reicht.
  Approved, wenn der Beleg kommt.
  Genehmigt, aber nur die Bahnfahrt.
  Genehmigt unter Vorbehalt.
  Genehmigt wird das nicht.
  Genehmigt. Moment, doch nicht.
  Genehmigt, laut Herrn Weber.
  Genehmigt. Liegt der Beleg vor, kann gezahlt werden.
  Ja, habe ich gesehen.
  Noch nicht genehmigt.
  Approuvé sous réserve du justificatif.
  Approuvé, si le budget le permet.
  Approuvé, sauf l'hôtel.
  Approuvé par Claire
  Validé. Attendez, je me suis trompé.
  Oui, bien reçu.
  Aprobado si hay presupuesto.
  Aprobado, siempre que traiga la factura.
  Aprobado, pero solo el tren.
  Si aprobado
  Si procede
  Sí, lo miro mañana.
  No sé.
  No hay problema.
  Akkoord, mits de bon erbij zit.
  Goedgekeurd, als het binnen budget is.
  Akkoord, behalve het hotel.
  Ja, ik kijk er morgen naar.
  Approvato, se rientra nel budget.
  Approvato, purché ci sia la ricevuta.
  Approvato. Anzi no.
  Non so.
  Aprovado, desde que haja verba.
  Aprovado, se a nota estiver correta.
  Aprovado, mas só o voo.
  Não sei.
  Approved, om budgeten räcker.
  Approved, hvis der er penge.
  Approved, jeśli jest faktura.
  Approved. Mutta vasta ensi viikolla.
  Approved, bütçe varsa.
  Approved, если есть чек.
  Approved⏎如果有发票的话
  Approved. 領収書があれば。
  Approved, إذا كانت الميزانية تسمح
  Approved⏎Vänta
  Approved. Bila ada anggaran.
  Аpproved
`);
