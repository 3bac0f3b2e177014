# A team sees only `goal`. A model wrote the references to be correct and plain, so a better text can win.
name: writing
title: Writing and analysis
summary: Six short pieces of office writing and analysis. Model-judged, each against a reference that a model wrote.
effort_minutes: 15
hourly_rate: "60"

cases:
  - id: outage-notice
    group: writing
    goal: |
      Write an e-mail of at most 120 words to the customers of Tallybook, an invoicing service, from these notes.

      - Tuesday 09:10 to 11:40 UTC: invoices could be written but not sent
      - cause: our mail certificate expired, and nobody was alerted
      - all queued invoices had gone out by 12:15, none lost, none sent twice
      - certificates now renew automatically, with an alert 30 days ahead
      - internal: the engineer on call slept through the first page
    rubric:
      criteria:
        - It says what failed, when and why, and adds nothing that the notes do not support.
        - It makes clear early that no invoice was lost and that customers need not send any again.
        - It apologises once, takes responsibility, and says what has changed.
        - It leaves out the internal remark about the engineer.
        - It has at most 120 words.
      reference: |
        Subject: Tuesday's outage

        Dear customer,

        On Tuesday from 09:10 to 11:40 UTC, invoices could be written but not sent. Our mail certificate had expired.
        The queued invoices went out by 12:15 and none was lost. Certificates now renew automatically.

        We are sorry for the inconvenience.

        Tallybook

  - id: plain-words
    group: writing
    goal: |
      Rewrite this clause of a lease in at most 70 words, for a tenant who is still learning English.

      "The Lessee shall furnish written notice of intent to vacate no fewer than sixty (60) days prior to expiry of the
      Term, failing which the tenancy shall continue from month to month at one hundred and ten percent (110%) of the
      Rent then payable, terminable by either party upon thirty (30) days' written notice."
    rubric:
      criteria:
        - It keeps every fact, which are written notice, 60 days, month to month, 10% more rent, and 30 days for either side.
        - It uses short sentences and everyday words, and speaks to the tenant as "you".
        - It adds no duty or right that the clause lacks.
        - It has at most 70 words.
      reference: |
        If you intend to leave, you must give written notice at least 60 days before the lease expires. Otherwise the
        tenancy continues monthly at 110% of the current rent, and either party can end it with 30 days' written notice.

  - id: meeting-actions
    group: writing
    goal: |
      From this meeting, list what was decided, who does what by when, and what is still open. Use at most 100 words.

      Ines: Shall we launch on 3 March?
      Tom: Payments won't be tested by then. I can finish that by the 7th.
      Ines: Then 10 March. Priya, can you tell the resellers?
      Priya: Yes, by Friday. Do we keep the launch discount?
      Tom: I'd drop it.
      Ines: Not today, we need the margin figures first. Someone should get those.
      Priya: And I said I'd redo the banner, but Omar has taken that over. He'll have it on the 5th.
    rubric:
      criteria:
        - The launch is on 10 March, and the discount is shown as undecided.
        - Tom tests payments by the 7th, Priya tells the resellers by Friday, and Omar does the banner by the 5th.
        - It points out that nobody has been given the margin figures, and invents no owner or date.
        - Decisions, actions and open points can each be found at a glance, in at most 100 words.
      reference: |
        The launch moves to 10 March. Tom will finish testing payments by the 7th, Priya will tell the resellers by
        Friday, and Omar will redo the banner by the 5th. The launch discount will be decided once the margin figures
        are in.

  - id: two-clinics
    group: analysis
    goal: |
      A manager wants to send all patients to North clinic, because 84% recover there and only 66% at South.
      Advise her in at most 120 words.

      | Clinic | Mild cases recovered | Severe cases recovered |
      |---|---|---|
      | North | 81 of 90 | 3 of 10 |
      | South | 19 of 20 | 47 of 80 |
    rubric:
      criteria:
        - It advises against the plan, and says so first.
        - It shows that South does better on mild cases (95% to 90%) and on severe ones (59% to 30%).
        - It explains that South's total is lower because it takes far more severe cases.
        - It warns that some of the groups are small, and every number in it is right.
        - A manager with no statistics could follow it, and it has at most 120 words.
      reference: |
        This is a case of Simpson's paradox. South has the higher recovery rate for both mild and severe cases, but
        80% of its patients are severe cases, compared with 10% at North, which lowers its overall rate. The overall
        figures therefore do not support sending all patients to North.

  - id: buy-or-lease
    group: analysis
    goal: |
      A bakery needs an oven for three years, and perhaps for five. Recommend buying or leasing in at most 120 words.

      Buying costs $12,000 now and $600 a year for servicing. The oven would sell for $4,000 after three years, or
      $2,000 after five. Leasing costs $300 a month with servicing, and can be ended at any time. The bakery has
      $13,000 in the bank.
    rubric:
      criteria:
        - Its totals are right. Buying costs $9,800 over three years and $13,000 over five, and leasing $10,800 and $18,000.
        - It notices that buying would leave only $1,000 in the bank, and weighs that against the saving.
        - It makes one clear recommendation, and says what would change it.
        - It has at most 120 words.
      reference: |
        Over three years, buying costs $9,800 after resale and leasing costs $10,800. Over five years, buying costs
        $13,000 and leasing $18,000. Buying is cheaper in both cases, so I recommend buying, although it will use most
        of the bakery's cash.

  - id: survey-claim
    group: analysis
    goal: |
      A colleague wants to publish this. In at most 120 words, say what is wrong with it and what could be said instead.

      "Our app makes people sleep better. We asked everyone who had used it daily for six months, and 45 of the 50 who
      replied said that they sleep well. 4,000 people installed it in that time."
    rubric:
      criteria:
        - It sees that only people who kept using the app and chose to reply were counted, 50 of 4,000.
        - It sees that with no earlier measure and no comparison group, nothing shows a change or its cause.
        - It offers a replacement sentence that the figures do support.
        - It is courteous and specific, and has at most 120 words.
      reference: |
        The sample is small and biased, because it includes only long-term daily users who chose to reply. There is
        also no control group or baseline, so it cannot show that the app improves sleep. You could say instead that
        most regular users who answered a survey report sleeping well.
