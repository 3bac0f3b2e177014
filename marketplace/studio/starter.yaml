# A small team that works as it is. Change it in the form or here: both edit this text.
format: 1
name: my-team
title: My team
summary: A writer drafts a short piece, and an editor sends it back until it is good.
category: writing
licence: MIT
example:
  goal: A welcome note for a new colleague

roles:
  writer:
    instructions: You write short, clear pieces in plain words.
  editor:
    instructions: You plan short pieces, and check that they do what was asked.

steps:
  - id: outline
    role: editor
    ask: "List three points to make in: {{ goal }}"
  - id: write
    role: writer
    ask: |-
      Write this: {{ goal }}

      Make these points:
      {{ outline }}
    writes: piece.md
    review:
      by: editor
      otherwise: continue
