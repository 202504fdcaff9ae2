// Model-written and model-labelled. One reply a line.
import { replies } from './wordings.ts';

export const REMARKS = replies(`
  Approved. We need the extra storage for the migration project.
  Approved. This replaces the forklift in the Leeds depot.
  Approved, cost code is FX-204.
  Approved. Looping in Priya for awareness.
  Approved, keep me posted.
  Approved. Hope the conference goes well!
  Approved, much cheaper than last year.
  Approved. Nice work on the negotiation with the landlord.
  Approved. The workshop is a great opportunity for the juniors.
  Approved. It comes out of the facilities budget.
  Approved. Please save a copy in the shared folder.
  Approved. Lena will cover your shifts.
  Approved. They are a reliable vendor and we have used them for years.
  Approved. FYI I'm in Madrid on Thursday.
  Approved. Say hello to the Dublin crew from me.
  Approved. The scanners are essential for the stocktake.
  Approved, thanks for the clear breakdown of the costs.
  Approved. Great to see the numbers coming down.
  Approved. Bring back some chocolate!
  Approved. The design team has been asking for these for months.
  Approved. GL account 6420, department Logistics.
  Approved. This is our yearly contribution to the industry association.
  Approved. Sounds like a useful course.
  Approved. Let's catch up at lunch on Monday.
  Approved. Happy to support this.
  Approved. The headsets make a real difference in the call centre.
  Approved. Please share your notes with the wider team.
  Approved. I've added Noor from procurement to the thread.
  Approved, this was in the plan for Q3.
  Approved. Smart move going with the local supplier.
  Approved. Hope the little one feels better soon.
  Approved. We use this tool every day.
  Approved. Please book it against the Phoenix project.
  Approved. Our customers love these brochures.
  Approved. I like the new template.
  Approved. It's the same vendor as last time.
  Approved. Thanks for staying on top of this.
  Approved. Please let the candidate know.
  Approved. This is a recurring charge for the phone system.
  Approved. Best wishes for the wedding!
  Approved. Far clearer than the previous proposal.
  Approved. I met their founder at a conference, nice people.
  Approved. Sophie in accounts has the bank details.
  Approved. Tell me all about it on Monday!
  Approved. Our insurer requires an annual inspection of the lifts.
  Approved, well negotiated.
  Approved. Thanks Tom, the team will be thrilled.
  Genehmigt. Wir brauchen die Lizenzen für die neuen Kollegen.
  Genehmigt, die Kostenstelle ist 4711.
  Genehmigt. Viel Erfolg bei der Messe!
  Approuvé. Nous avons besoin de ces écrans pour la nouvelle équipe.
  Approuvé. Je mets Luc en copie pour information.
  Aprobado. Es la cuota anual de la asociación.
  Aprobado. Pongo a Lucía en copia.
  Akkoord. We hebben de laptops nodig voor de nieuwe collega's.
  Akkoord, houd me op de hoogte.
  Approvato. È il canone annuale del gestionale.
  Approvato. Metto Paolo in copia per conoscenza.
  Aprovado. Precisamos das licenças para a nova equipe.
  Aprovado, o centro de custo é 220.
  Approved. The old printer keeps jamming and the team relies on it.
  Approved. This is the annual fee for our payroll software.
  Approved. The project number is 88-1042.
  Approved. Copying Jonas so he has the background.
  Approved. Keep me updated on progress.
  Approved. Wishing you a speedy recovery.
  Approved. That's a better price than I expected.
  Approved. Good luck with the move.
  Approved. The client is expecting us on site in March.
  Approved. This falls under the training allowance.
  Approved. Please add the dates to the team calendar.
  Approved. Raj is handling the onboarding.
  Approved. We have worked with this agency since 2019.
  Approved. FYI the office is closed on Friday.
  Approved. Give my best to your family.
  Approved. Our current contract expires at the end of June.
  Approved. It supports the rollout in the northern region.
  Approved, and thanks for turning this around so quickly.
  Approved. Really pleased with how the campaign turned out.
  Approved. Take lots of photos!
  Approved. Marketing needs the banners for the roadshow.
  Approved. Please quote PO 45001277 on the remittance.
  Approved. These are the spare parts for the packaging machine.
  Approved. Looks like a sensible upgrade to me.
  Approved. See you at the standup.
  Approved. You deserve a proper break.
  Approved. The certification is a legal requirement for our electricians.
  Approved. Please thank the caterers for me.
  Approved. I have forwarded the invoice to the bookkeeper.
  Approved. Cheaper than hiring a contractor.
  Approved. This relates to the Henderson account.
  Approved. The lab runs out of reagents next week.
  Approved. Enjoy the sunshine and switch off properly.
  Approved. The auditors recommended this in their report.
  Approved. Put it on the events budget, code EV-7.
  Approved. Security is a priority this year.
  Approved. The photos from the launch look fantastic.
  Approved. Cc Martin, who manages the fleet.
  Approved. Same setup as the Bristol office.
  Approved. Fingers crossed for the pitch!
  Approved. We are short of chairs in the meeting room.
  Approved. Appreciate the quick turnaround on this one.
  Approved. Feel free to contact the vendor directly.
  Approved. The invoice is for the December cleaning.
  Approved. All the best with the exam.
  Approved. For reference, the contract number is C-7781.
  Approved. This gives us coverage through the summer peak.
  Approved. The van is due for its service.
  Approved. Kudos to you and Amir on this.
  Genehmigt. Das ist die Jahresgebühr für unsere Software.
  Freigegeben. Ich nehme Jana zur Info in Kopie.
  Validé. C'est l'abonnement annuel pour notre logiciel.
  Approuvé, tenez-moi au courant.
  Aprobado. Necesitamos los portátiles para el nuevo equipo.
  Aprobado, el centro de coste es 310.
  Goedgekeurd. Dit is de jaarlijkse bijdrage voor de vereniging.
  Akkoord. Succes met de verhuizing!
  Approvato. Ci servono le licenze per i nuovi colleghi.
  Approvato, tienimi aggiornato.
  Aprovado. É a mensalidade do nosso sistema.
  Approved. We need the licences for the two new hires.
  Approved. This covers the stand at the trade fair.
  Approved, cost code is B-12
  Approved. Adding Sam for visibility.
  Approved, keep me in the loop
  Approved. The team needs these for the Hamburg install.
  Approved. This is for the new starters in Glasgow.
  Approved. It's for the customer workshop next month.
  Approved. Good to see we got a better rate than last year.
  Approved. Hope it all goes smoothly.
  Approved. Have a great time in Rome with the family!
  Approved. Thanks for your hard work on the tender.
  Approved. That's a good deal.
  Approved. It's about time we replaced them.
  Approved. I'll let finance know.
  Approved. I'll be out on Friday, Ana is my deputy.
  Approved. This is in line with what we discussed on Monday.
  Approved. This one is billable to the client.
  Approved. It's an important customer for us.
  Approved. Training is always a good investment.
  Approved. You've been working really hard.
  Approved. Let me know how the course goes.
  Approved. Please coordinate with Ben on the logistics.
  Approved. Please liaise with IT about the setup.
  Approved. Reach out to Kim with any questions.
  Approved. Looking forward to hearing about it.
  Approved. We have room in the budget for this.
  Approved. There is budget for it this quarter.
  Approved. The supplier has done a great job.
  Approved. They did excellent work on the fit-out.
  Approved. Great job getting the price down.
  Approved. Nice to see this moving.
  Approved. Our licence runs out on Friday.
  Approved. The event is a big deal for the sales team.
  Approved. It replaces the one that broke.
  Approved. Makes sense given the growth of the team.
  Approved. The spreadsheet is much easier to read than the old one.
  Approved. Happy new year to you and the team!
  Approved. Use account 5100 for this one.
  Approved. Sam is copied for info.
  Approved. Please update the asset register.
  Approved. The new hires start next Monday.
  Approved. This will pay for itself within a year.
  Approved. It's our busiest season.
  Approved. We need the cover over Christmas.
  Approved. This is for the spring campaign.
  Approved. This covers our hosting for the year.
  Approved. This covers the catering for the open day.
  Approved. It's the final invoice for the office refit.
  Approved. It's our regular cleaning contractor.
  Approved. This is the retainer for our PR agency.
  Approved. This was agreed at the last management meeting.
  Approved. The work was completed last week.
  Approved. The consultant did a really good job.
  Approved. The course is relevant to her role.
  Approved. The conference is a good place to meet customers.
  Approved. Anna is the project lead on this.
  Approved. Ben is the contact at the supplier.
  Approved. The budget holder is Carol.
  Approved. PO is 77812.
  Approved. Cost centre 4410, project Atlas.
  Approved, GL code 6100-20.
  Approved. Book to internal order 900123.
  Approved. Please use the usual cost centre.
  Approved. Please code this to IT hardware.
  Approved. Please allocate to the Q1 training budget.
  Approved. Adding Sam so he is aware.
  Approved. I've copied in Jo from payroll.
  Approved. Copying in accounts payable.
  Approved. Cc'ing Lee for his records.
  Approved. Please keep me in the loop on the delivery date.
  Approved. Keep me posted on how it goes.
  Approved. Please send me the slides afterwards.
  Approved. Please file the invoice with the project papers.
  Approved. Don't forget to set your out of office.
  Approved. Please hand over to Mia before you leave.
  Approved. FYI, I am travelling all next week.
  Approved. By the way, the team meeting has moved to Thursday.
  Approved. On another note, great presentation yesterday.
  Approved. Have a wonderful time with the kids.
  Approved. Hope you have a relaxing break.
  Approved. Hope the weather holds!
  Approved. Enjoy the conference, it should be a good one.
  Approved. Safe flight!
  Approved. Good luck with the presentation on Monday.
  Approved. Congratulations on the new baby!
  Approved. Get well soon and take it easy.
  Approved. Rest up.
  Approved. Much better than the first draft.
  Approved. This is a lot cheaper than I thought it would be.
  Approved. Great price, lower than last year's.
  Approved. Better value than the old supplier.
  Approved. Came in under budget, nice one.
  Approved. Great work on keeping the costs down.
  Approved. Thanks for being so on top of things.
  Approved. Thanks for dealing with this so promptly.
  Approved. I'm very happy with their work.
  Approved. Happy with the proposal.
  Approved. I'm on board with this.
  Approved. I fully support this.
  Approved. Spot on.
  Approved. It fits with our plans for the year.
  Approved. These are standard costs for a site visit.
  Approved. It's a good opportunity for him to learn.
  Approved. They always deliver on time.
  Approved. We buy from them every year.
  Approved. The team is looking forward to it.
  Approved. It will be good for morale.
  Genehmigt. Bitte auf Projekt Atlas buchen.
  Genehmigt. Gute Arbeit bei der Verhandlung.
  Validé. Merci pour le suivi, bon salon à toute l'équipe.
  Aprobado. Buen trabajo con la negociación.
  Akkoord. Fijne vakantie met de kinderen.
`);
