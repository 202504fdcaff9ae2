import type { Language } from './language.ts';

export const englishWords: Pick<Language, 'determiners' | 'auxiliaries' | 'things' | 'ordinary' | 'endings'> = {
  determiners: `the a an my your our his her their its of for this these those each every`,
  auxiliaries: `will can is has may did was had`,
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
    writeup opportunity inbox remittance advice place way approach asset assistant backlog benefit box
    building channel charity compliance control council design device director division effort
    entity environment group growth hub instruction lab management margin market method organisation organization owner
    package pack performance platform practice priority production quality region relationship requirement resource
    risk role section security standard statement strategy studio study supply target task technology template
    tracker transaction unit user volume website workflow`,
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
    copied applied supplied tallies noted some pre arrive condition away ill sick offline swamped travelling slow
    trade confirm buried stuck lost check verified review reliable trusted established experienced professional friendly
    responsive strategic sustainable mandatory compulsory statutory legit proper genuine worthy deserving
    superb terrific positive pleasant enjoyable informative constructive prompt speedy diligent careful responsible
    recurring ongoing existing preferred local remote overseas international senior junior external shared joint main
    core basic simple typical expected scheduled negotiated hosted arrived visit train learn study teach sell build
    run fund sponsor replace repair install maintain upgrade launch grow hire employ celebrate thank`,
  endings: /(?<=...)(?:(?<=([gnpt]))\1(?:ing|ed)|ing|ed|ly|es|s|e)$/,
};
