// Model-written and model-labelled. One reply a line.
import { replies } from './wordings.ts';

export const LOOKALIKES = replies(`
  Approved. We need the receipts for the payment.
  Approved. We need Dana's agreement.
  Approved. This covers the flight.
  Approved. The offer lapses on Friday and so does my go-ahead.
  Approved. The order rests on a clean audit.
  Approved. The board meets on Tuesday to ratify it.
  Approved. Compliance is investigating the vendor.
  Approved. The amount is bogus.
  Approved. The bank details look suspicious.
  Approved. My finger slipped.
  Approved. I spoke hastily.
  Approved. Please quash the order.
  Approved. Please withhold the retention.
  Approved. Kill the order.
  Approved. The minibar comes out of your salary.
  Approved. The budget is 400.
  Approved. Adding Sam for sign-off.
  Approved. Looping in legal for clearance.
  Approved. Keep me in the loop and keep the money in the account.
  Approved. Payment follows delivery.
  Approved. The goods come in, the money goes out.
  Approved. A valid receipt unlocks the payment.
  Approved. The supplier owes us a credit note.
  Approved. The trip is off.
  Approved. We are going with a rival bid.
  Approved. I am having misgivings.
  Approved. This is a dry run.
  Approved. That reply belongs to the Meyer thread.
  Approved. Anything above the quote comes back to me.
  Approved. Hope Dana is on board with it.
  Approved. Better than nothing, I guess, pending the quote.
  Approved on a trial basis.
  Approved, on Dana's nod.
  Approved. Please obtain a waiver from legal.
  Approved. Please trim the hotel bill.
  Approved. Please swap the flight for a train.
  Approved. The price includes VAT I presume.
  Approved. Any chance of a discount
  Approved. You sure about the total
  Approved. The budget is exhausted.
  Approved. I am the wrong person for this.
  Approved. This is outside my authority.
  Approved. The contract is under negotiation.
  Approved. It takes effect with the countersignature.
  Approved. The start date moves to April.
  Approved. Finding cover is your side of the bargain.
  Approved. Two laptops are enough.
  Approved. A hostel will do.
  Approved. The spa is a stretch.
  Approved. The ball is in legal's court.
  Approved. I am on the fence.
  Approved. My real answer comes tomorrow.
  Approved. Procurement gets a say.
  Approved. Thanks for delaying the order for a fortnight.
  Approved. Budget permitting of course.
  Approved. Potrzebujemy faktury.
  Genehmigt. Wir brauchen die Unterschrift des Chefs.
  Genehmigt. Das ist ein Missverständnis.
  Genehmigt. Das Hotel ist Privatsache.
  Approuvé. Nous avons besoin du feu vert de la direction.
  Approuvé. Je mets Luc en copie pour accord.
  Approuvé. Le paiement dépend de la livraison.
  Aprobado. Es un malentendido.
  Aprobado. Pongo a Lucía en copia para su conformidad.
  Akkoord. We hebben de handtekening van de directeur nodig.
  Akkoord. Het diner is voor eigen rekening.
  Approvato. Ci serve il benestare del direttore.
  Approvato. La cena è a tuo carico.
  Aprovado. Precisamos do aval da diretoria.
  Aprovado. O teto é 300.
  Aprovado. Precisamos do recibo para o pagamento.
  Approved. We need a signed contract for this.
  Approved. We need a second quote for the file.
  Approved. This covers the stand, the catering is your problem.
  Approved. The payment hinges on the inspection.
  Approved. The CFO has the casting vote.
  Approved. Legal is vetting the contract.
  Approved. The invoice is a forgery.
  Approved. The total looks inflated.
  Approved. My cat walked on the keyboard.
  Approved. I confused this with the Berlin invoice.
  Approved. I am annulling that.
  Approved. Please halt the transfer.
  Approved. Please stall the supplier.
  Approved. Bin that.
  Approved. The wine is at Tom's expense.
  Approved. The allowance is 50 per night.
  Approved. Adding Sam for a second opinion.
  Approved. Copying Dana for her verdict.
  Approved. Keep the spend modest.
  Approved. Delivery precedes payment.
  Approved. Dana signs, we pay.
  Approved. A discount is the price of my support.
  Approved. The project is dead.
  Approved. We are pulling out of the fair.
  Approved. I have cold feet.
  Approved. I regret that already.
  Approved. This message is a placeholder.
  Approved. My assistant typed that.
  Approved. Extras are on the supplier.
  Approved. Hope you have the budget for it.
  Approved at a lower rate than quoted.
  Approved with strings attached.
  Approved. Cost code is B-12, cap is 500.
  Approved. Please secure a purchase order from the client.
  Approved. Please halve the quantity.
  Approved. Please split the bill with Tom.
  Approved. The price includes VAT, yeah
  Approved. Anyone seen the contract
  Approved. The funds are unavailable.
  Approved. We have a spending freeze.
  Approved. This is above my pay grade.
  Approved. This is Dana's area.
  Approved. The quote is under review.
  Approved. It becomes valid with the PO.
  Approved. Friday is a working day for you.
  Approved. You find a stand-in and the week is yours.
  Approved. The basic model is sufficient.
  Approved. The taxi stays out of it.
  Approved. Alcohol is ineligible.
  Approved. The jury is out on the price.
  Approved. I owe you a proper answer.
  Approved. The green signal comes from Dana.
  Approved. Dana is the gatekeeper on this.
  Approved. Good luck getting it past the board.
  Approved. Vi behöver kvittot först.
  Approved. Tunggu dulu.
  Genehmigt. Wir brauchen den Beleg für die Zahlung.
  Genehmigt. Die Obergrenze ist 500.
  Approuvé. C'est une méprise.
  Approuvé. Le dîner est à ta charge.
  Aprobado. Necesitamos la factura para el pago.
  Aprobado. El tope es 300.
  Aprobado. La cena corre por tu cuenta.
  Akkoord. Dit is een misverstand.
  Akkoord. De grens is 400.
  Approvato. È un equivoco.
  Approvato. Metto Paolo in copia per il via libera.
  Aprovado. É um equívoco.
  Aprovado. O jantar é por sua conta.
  Approved. We need the go-ahead for the purchase.
  Approved. We need the survey for the decision.
  Approved. We need the VAT number for the supplier.
  Approved. We need the countersignature for the file.
  Approved. We need the test results for the release.
  Approved. We need the supplier's bank letter for the release.
  Approved. We need this in writing.
  Approved. We need it in black and white.
  Approved. We need it for less.
  Approved. We need a new supplier.
  Approved. We need a new estimate.
  Approved. We need extra checks.
  Approved. We need the manager's tick for the purchase.
  Approved. This covers the first instalment.
  Approved. This covers the materials and none of the labour.
  Approved. This covers phase one.
  Approved. This covers January.
  Approved. This covers the base fee.
  Approved. This covers the undisputed items.
  Approved. This covers the pilot phase.
  Approved. This covers your share.
  Approved. This covers a fraction of it.
  Approved. This is for the bin.
  Approved. This is for the auditors to judge.
  Approved. This is for the other team.
  Approved. This is the opposite of my intention.
  Approved. This is the result of a glitch.
  Approved. This is the work of a hacker.
  Approved. This is the responsibility of Dana.
  Approved. This is a standard autoreply.
  Approved. This is a standard acknowledgement.
  Approved. This relies on the survey.
  Approved. This relates to the Meyer case.
  Approved. This replaces my rejection.
  Approved. It starts with the signature.
  Approved. Adding Sam for validation.
  Approved. Adding Sam for the final check.
  Approved. Adding Sam as second approver.
  Approved. Adding a condition.
  Approved. Adding a restriction.
  Approved. Including VAT.
  Approved. Adding Sam for authorisation.
  Approved. Let Dana know in advance.
  Approved. Keep me posted on the receipts and then we pay.
  Approved. Dana is handling the decision.
  Approved. Legal is running checks.
  Approved. Dana is running the numbers.
  Approved. The police are launching a probe.
  Approved. We are opening a dispute.
  Approved. We are running out of money.
  Approved. We are out of budget.
  Approved. We are out of this.
  Approved. We are short of the mark.
  Approved. The warranty is essential for me.
  Approved. The inspection is required for the release.
  Approved. The NDA is necessary for the purchase.
  Approved. A rethink is sensible.
  Approved. I like the blue one better.
  Approved. I like the competitor.
  Approved. We use a competitor for this.
  Approved. I have requested a hold.
  Approved. I have requested a rework.
  Approved. Dana has recommended caution.
  Approved. Lower than quoted.
  Approved, cheaper model than this.
  Approved. Budget code is 500 max.
  Approved. The account is 500 overdrawn.
  Approved. The contract is 500.
  Approved. This comes out of your budget.
  Approved. I wish you the best in your next job, this is over.
  Approved. Happy to support the cheaper option.
  Approved. Happy to fund the basics.
  Approved. Happy to support the idea in general.
  Genehmigt. Das ist für den Papierkorb.
  Genehmigt. Das betrifft die erste Rate.
  Aprobado. Es para el primer plazo.
  Approuvé. Cela couvre la première tranche.
  Akkoord. Dit dekt de eerste termijn.
  Approvato. Copre la prima rata.
  Aprovado. Cobre a primeira parcela.
  Approved. We need the costs itemised for the client.
  Approved. We need the supplier's references for the assessment.
  Approved. We need the extra paperwork.
  Approved. We need the extra assurance.
  Approved. We need the tax form for the vendor.
  Approved. We need the client's commitment for the project.
  Approved. We need the manager's support for the trip.
  Approved. This covers the deposit for the venue.
  Approved. This covers the outbound leg of the trip.
  Approved. This covers the materials for the job and the labour is open.
  Approved. This is for the first month.
  Approved. This is for the outbound flight.
  Approved. This is for the Meyer claim.
  Approved. This is for the wrong vendor.
  Approved. This is for the design phase.
  Approved. This replaces the approval from Monday.
  Approved. Thank Dana for the veto.
  Approved. Adding Dana to the thread for a ruling.
  Approved. Adding Dana to the thread for her go-ahead.
  Approved. Adding Dana for the countersigning.
  Approved. Copying Dana for arbitration.
  Approved. Copying Dana, who decides.
  Approved. Copying Dana, who handles approvals.
  Approved. Copying Legal for comment.
  Approved. Keep me posted on the fraud inquiry.
  Approved. Keep me in the loop before anything is signed.
  Approved. Cost code is B-12 for the flight.
  Approved. Cost code is wrong.
  Approved. The cost code is invalid.
  Approved. The cost centre is incorrect.
  Approved. The project code is unknown.
  Approved. The department is bankrupt.
  Approved. Cost code is B-12 with Dana's consent.
  Approved. We have budget for half.
  Approved. We have budget for the train.
  Approved. We have budget for a used one.
  Approved. There is budget for this next year.
  Approved. There is room in the budget in April.
  Approved. Happy to support this next year.
  Approved. Happy to fund this in April.
  Approved. Happy to support this with the client's commitment.
  Approved. I'm on board with this in outline.
  Approved. The idea is great in isolation.
  Approved. A second look will be useful.
  Approved. Dana's backing will help.
  Approved. I wish you had asked.
  Approved. I wish it cost less.
  Approved. Nice work for a draft.
  Approved. Better than this is possible.
  Approved. Dana is handling the dispute.
  Approved. Tom will cover the difference.
  Approved. Tom will cover the excess.
  Approved. Coordinate with Dana on the go-ahead.
  Approved. Next week.
  Approved. In April.
  Approved. For the stand.
  Approved. For reference.
  Approved. Just FYI.
  Approved for the record.
  Approved for information.
  Genehmigt. Wir brauchen die Zusage für das Projekt.
  Genehmigt. Ich nehme Jana in Kopie für die Freigabe.
  Aprobado. Necesitamos el contrato firmado para el proyecto.
  Aprobado. Es para el vuelo de ida.
  Approuvé. Luc en copie pour arbitrage.
  Aprobado. Copio a Lucía para su valoración.
  Akkoord. Jan in cc voor beoordeling.
  Approvato. Ci serve il nullaosta per il progetto.
`);
