format: 1
name: group-chat
title: Group chat
summary: A proposer, a critic and a planner talk a question through while a chair picks who speaks next. You get their conclusion and the whole discussion.
category: business
tags: [brainstorming, debate, decisions, planning]

readme: |
  ## What you get

  `CONCLUSION.md`, and the whole discussion in `DISCUSSION.md`.

  ## What it needs

  A question, with the facts that bear on it.

  ## Limits

  - Nothing is looked up. The members know only what you wrote and what their model knows.
  - The discussion may run out of turns before it is settled.

example:
  goal: Our bakery throws away a fifth of its bread each day. What should we try first?
  happens:
    - The proposer opens with an answer.
    - Before each later turn the chair chooses who speaks. Nobody speaks twice in a row.
    - The discussion ends when the planner calls it settled, it repeats itself, or its turns run out.
    - You get CONCLUSION.md and DISCUSSION.md.

inputs:
  size:
    title: How long they talk
    default: standard
    choices:
      smallest: Three short turns.
      standard: Up to nine turns.
      long: Up to twenty-four turns.

facts:
  sizes:
    smallest: {turns: 3, chars: 320, tokens: 300}
    standard: {turns: 9, chars: 1200, tokens: 4000}
    long: {turns: 24, chars: 1200, tokens: 4000}
  titles: {proposer: Proposer, critic: Critic, planner: Planner}

roles:
  chair:
    title: Chair
    model: fast
    instructions: You chair a discussion. You choose the member whose view is most needed now.
  proposer:
    title: Proposer
    instructions: You propose concrete answers, and improve them when others object. You are brief.
  critic:
    title: Critic
    instructions: You find what could go wrong with a proposal, and say what would fix it. You are brief.
  planner:
    title: Planner
    instructions: You turn proposals into steps that can be taken now. You are brief.
  secretary:
    title: Secretary
    instructions: You report what a discussion concluded, and add nothing of your own.

steps:
  - id: talk
    title: Talk it through
    chat:
      topic: "{{ goal }}"
      members:
        - {role: proposer, does: Proposes an answer or improves it., ask: "Give your best proposal now."}
        - {role: critic, does: Finds the weak points., ask: "Name the biggest risk that nobody has named yet."}
        - {role: planner, does: Says what to do first., ask: "Say which steps to take, in order."}
      speaker: {by: chair}
      first: proposer
      repeats: false
      max_turns: sizes[size].turns
      max_chars: sizes[size].chars
      max_tokens: sizes[size].tokens
      stop: {by: [planner], word: SETTLED}
      if_unusable: end
      history: {summary_by: secretary}

  - id: discussion
    title: Write down the discussion
    writes: DISCUSSION.md
    plans: '["CONCLUSION.md"]'
    text: |
      # Discussion

      {{ goal }}

      {% for turn in talk if turn.role in titles %}
      ## {{ titles[turn.role] }}

      {{ turn.text }}

      {% endfor %}

  - id: summed_up
    title: Sum up
    when: talk
    role: secretary
    max_tokens: 1000
    if_unusable: skip
    ask: |
      A group discussed this: {{ goal }}

      {{ talk | pluck("text") | bullets | clip(12000) }}
    returns:
      type: object
      required: [answer, remaining_doubt]
      additionalProperties: false
      properties:
        answer: {type: string, minLength: 1, maxLength: 1200}
        remaining_doubt: {type: string, maxLength: 400}

  - id: conclusion
    title: Write down the conclusion
    when: talk
    writes: CONCLUSION.md
    text: |
      # Conclusion

      {{ goal }}

      {% if summed_up %}
      {{ summed_up.answer }}

      **Still in doubt:** {{ summed_up.remaining_doubt or "nothing" }}
      {% else %}
      The secretary gave no conclusion. This was said last:

      {{ (talk | last).text }}
      {% endif %}
