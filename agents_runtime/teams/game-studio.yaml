format: 1
name: game-studio
title: Game studio
summary: Designs and builds a small arcade game for the browser, and plays it to check it. The art comes from you, from an image model, or from the team's own artist.
category: games
tags: [arcade, browser game, javascript, art]

readme: |
  ## What you get

  A game to play in a browser by keyboard or touch, its pictures, and a `README.md` with its design.

  ## What it needs

  An idea for a game. You can upload the pictures, grant an image model, or leave the drawing to the team.

  ## Limits

  - Every game has one player, one kind of prize and one kind of hazard.
  - Playing it in a browser finds crashes, not bad play.
  - If the team's own game never passes, you get a ready-made one with your theme and art, and are told so.

example:
  goal: A game in which a bee gathers pollen and dodges raindrops
  inputs: {size: standard}
  happens:
    - A director decides the rules and the three pictures that the game needs.
    - If you take questions, you are the designer and upload each picture. Any that you skip comes from the image model if you grant it, and otherwise the team draws it.
    - A programmer writes the game. A browser plays it, and faults go back for repair.
    - If that game never passes, you get the studio's ready-made one with your theme and art, and are told so.
    - You get a page to play, by keyboard or touch, and a design document.

optional_tools: [image]

inputs:
  size:
    title: Size
    default: standard
    choices:
      smallest: The studio's ready-made catch-and-dodge game, with the team's theme, settings and art.
      standard: A programmer writes the game's own rules.

facts:
  pictures: [player, prize, hazard]
  backgrounds: {night: "#141a33", sky: "#2f6fb3", forest: "#1c4a2e", sea: "#0d4a5c", desert: "#8a5a22", cave: "#2b2426"}
  outlines:  # each one unit across
    circle: M-.5 0a.5 .5 0 1 0 1 0a.5 .5 0 1 0-1 0
    oval: M-.5 0a.5 .3 0 1 0 1 0a.5 .3 0 1 0-1 0
    square: M-.5-.5h1v1h-1z
    triangle: M0-.5L.5 .5h-1z
    diamond: M0-.5L.4 0 0 .5-.4 0z
    star: M0-.5L.12-.16 .48-.15 .19 .06 .29 .4 0 .2-.29 .4-.19 .06-.48-.15-.12-.16z

roles:
  director:
    title: Director
    instructions: You design small arcade games that are fun within a minute.
  designer:
    title: Designer
    person: true
    instructions: You supply the game's pictures.
  artist:
    title: Artist
    model: fast
    instructions: You draw simple game sprites out of coloured shapes.
  programmer:
    title: Programmer
    instructions: You write short, complete browser games in plain JavaScript, with no libraries.

steps:
  - id: design
    title: Design the game
    role: director
    ask: |
      {{ goal | clip(2000) }}

      Design this as a game for the arrow keys and the space bar, with a player, a prize to collect and a hazard to avoid.
    max_tokens: 600
    returns:
      type: object
      required: [title, player, prize, hazard, rules, background, things_come_from, pace]
      additionalProperties: false
      properties:
        title: {type: string, minLength: 1, maxLength: 40}
        player: &thing {type: string, minLength: 1, maxLength: 60, description: what it is}
        prize: *thing
        hazard: *thing
        rules: {type: string, maxLength: 500, description: how to play}
        background: {type: string, enum: [night, sky, forest, sea, desert, cave]}
        things_come_from: {type: string, enum: [above, the right, below]}
        pace: {type: string, enum: [steady, gentle, fast]}

  - id: art
    title: Make the art
    for_each: pictures
    as: picture
    steps:
      - id: uploaded
        title: Ask the designer for the {{ picture }}
        when: '"designer" in project.people'
        role: director
        to: designer
        kind: upload
        question: >-
          For "{{ design.title }}", please upload the {{ picture }}: {{ design[picture] }}.
          A square PNG, JPEG, GIF or WebP picture is best. Skip this, and the team makes it.
        saves: art/{{ picture }}.png
        check:
          rounds: 1
          otherwise: continue
          run: &is_picture |
            [ -z {{ uploaded }} ] || head -c 12 {{ uploaded }} | LC_ALL=C grep -qaE $'^(.PNG|\xff\xd8\xff|GIF8)|WEBP$' ||
              { echo "That is not a PNG, JPEG, GIF or WebP picture."; exit 1; }
      - {id: usable, title: Look at the upload, when: uploaded, run: *is_picture}

      - id: painted
        title: Have the image model paint the {{ picture }}
        when: '"image" in project.tools and not (usable and usable.passed)'
        use: image
        arguments:
          prompt: "One game sprite, centred, flat colours, no text, on a plain {{ backgrounds[design.background] }} background: {{ design[picture] }}"
          path: art/{{ picture }}.png

      - id: maker
        title: Choose who makes the {{ picture }}
        value: '"the designer" if usable and usable.passed else "the image model" if painted and painted.ok else "the artist"'

      - id: drawing
        title: Draw the {{ picture }}
        when: maker == "the artist"
        steps:
          - &sketch
            id: full_sketch
            title: Choose its shapes
            when: size != "smallest"
            role: artist
            ask: "Draw a sprite on a canvas 100 wide and 100 high, biggest shape first. x and y are a shape's centre. Draw: {{ design[picture] }}"
            max_tokens: 700
            if_unusable: skip
            returns:
              type: object
              required: [shapes]
              additionalProperties: false
              properties:
                shapes:
                  type: array
                  minItems: 1
                  maxItems: 10
                  items: &shape
                    type: object
                    required: [shape, colour, x, y, width]
                    additionalProperties: false
                    properties:
                      shape: {type: string, enum: [circle, oval, square, triangle, diamond, star]}
                      colour: {type: string, enum: [gold, red, orange, limegreen, deepskyblue, violet, pink, sienna, gray, white, black]}
                      x: &place {type: integer, minimum: 10, maximum: 90}
                      y: *place
                      width: {type: integer, minimum: 4, maximum: 100}
          - <<: *sketch
            id: brief_sketch
            when: size == "smallest"
            max_tokens: 256
            returns:
              type: object
              required: [shapes]
              additionalProperties: false
              properties:
                shapes: {type: array, minItems: 1, maxItems: 2, items: *shape}
          - id: sprite
            title: Save the drawing
            writes: art/{{ picture }}.svg
            text: |
              <svg xmlns="http://www.w3.org/2000/svg" width="100" height="100" viewBox="0 0 100 100">
                <circle cx="50" cy="50" r="46" fill-opacity="0.45" fill="{{ "red" if picture == "hazard" else "gold" if picture == "prize" else "white" }}"/>
                {% for each in (full_sketch or brief_sketch).shapes | default([]) %}
                <path d="{{ outlines[each.shape] }}" fill="{{ each.colour }}" transform="translate({{ each.x }} {{ each.y }}) scale({{ each.width }})"/>
                {% endfor %}
              </svg>

      - id: credit
        title: Note who made it
        value: >-
          picture | named("name") | product(("svg" if drawing else "png") | named("suffix"))
          | product(("nobody, so it is a plain disc" if drawing and not (full_sketch or brief_sketch) else maker) | named("maker"))
          | first

  - id: stage
    title: Set the stage
    writes: stage.js
    text: |
      // Runs the game in game.js: the keys, the clock, the score and the pictures.
      const canvas = document.getElementById("game");
      const ctx = canvas.getContext("2d");
      const WIDTH = canvas.width;
      const HEIGHT = canvas.height;
      const held = { left: false, right: false, up: false, down: false, space: false };
      const KEY_NAMES = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", " ": "space" };
      let playing = null;

      function drawArt(name, x, y, size) {
        const picture = document.getElementById(`art-${name}`);
        if (picture.naturalWidth) ctx.drawImage(picture, x - size / 2, y - size / 2, size, size);
      }

      function advance(seconds) {
        update(playing, held, seconds);
        ctx.clearRect(0, 0, WIDTH, HEIGHT);
        draw(playing);
        if (!Number.isFinite(playing.score)) throw new Error("state.score is not a number");
        document.getElementById("score").textContent = `Score: ${Math.floor(playing.score)}`;
        if (playing.over) {
          playing = null;
          document.getElementById("status").textContent = "Game over.";
        }
      }

      let lastFrame = 0;
      function onFrame(now) {
        if (playing) advance(Math.min((now - lastFrame) / 1000, 0.05));
        lastFrame = now;
        requestAnimationFrame(onFrame);
      }
      requestAnimationFrame(onFrame);

      document.getElementById("start").addEventListener("click", () => {
        playing = newGame();
        document.getElementById("status").textContent = "Playing.";
        canvas.focus();
      });
      for (const type of ["keydown", "keyup"]) {
        addEventListener(type, (event) => {
          const name = KEY_NAMES[event.key];
          if (!name) return;
          if (playing) event.preventDefault();
          held[name] = type === "keydown";
        });
      }
      for (const button of document.querySelectorAll("[data-key]")) {
        for (const type of ["pointerdown", "pointerup", "pointerleave"]) {
          button.addEventListener(type, () => {
            held[button.dataset.key] = type === "pointerdown";
          });
        }
      }

  - id: page
    title: Make the page
    writes: index.html
    text: |
      <!doctype html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>{{ design.title | escape }}</title>
      <style>
        body { margin: 0; background: #101218; color: #eef0f6; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
        main { max-width: 640px; margin: auto; padding: 0 1rem; text-align: center; }
        canvas { width: 100%; border-radius: 0.5rem; background: {{ backgrounds[design.background] }}; }
        ul { display: flex; flex-wrap: wrap; justify-content: center; gap: 0.25rem 1rem; padding: 0; list-style: none; }
        img { width: 2rem; height: 2rem; vertical-align: middle; }
        button { padding: 0.6rem 1rem; border: 0; border-radius: 0.5rem; background: #eef0f6; color: #101218; font: inherit; touch-action: none; }
      </style>
      </head>
      <body>
      <main>
        <h1>{{ design.title | escape }}</h1>
        <p><button id="start">Start</button> <strong id="score">Score: 0</strong> <span id="status" role="status"></span></p>
        <canvas id="game" width="640" height="420" tabindex="0" aria-label="The game. Play with the arrow keys."></canvas>
        <p>
          <button data-key="left" aria-label="Left">←</button>
          <button data-key="up" aria-label="Up">↑</button>
          <button data-key="down" aria-label="Down">↓</button>
          <button data-key="right" aria-label="Right">→</button>
          <button data-key="space">Space</button>
        </p>
        <ul>
          {% for each in art %}
          <li><img id="art-{{ each.name }}" src="art/{{ each.name }}.{{ each.suffix }}" alt=""> The {{ each.name }}: {{ design[each.name] | escape }}</li>
          {% endfor %}
        </ul>
      </main>
      <script src="stage.js"></script>
      <script src="game.js"></script>
      </body>
      </html>

  - id: programming
    title: Program the game
    when: size != "smallest"
    steps:
      - id: program
        title: Write game.js
        role: programmer
        writes: game.js
        max_tokens: 2500
        if_unusable: skip
        ask: |
          The request: {{ goal | clip(2000) }}
          The rules: {{ design.rules }}
          The player is {{ design.player }}, the prize {{ design.prize }}, and the hazard {{ design.hazard }}. The pace is {{ design.pace }}.

          The page already has the loop, the keys, a Start button and the score. Write only these three functions, and any helpers:
          - newGame() returns the state: an object with score (a number), over (false) and whatever else you need.
          - update(state, keys, seconds) changes the state. keys has the booleans left, right, up, down and space. Set state.over to end.
          - draw(state) draws on the cleared canvas.

          These exist, so do not declare them: canvas, ctx, WIDTH, HEIGHT, and drawArt(name, x, y, size), which draws "player", "prize" or "hazard" centred on x and y.
        check:
          rounds: 2
          otherwise: continue
          <<: &playtest
            browser: true
            timeout_s: 60
            # The check's copy of the game first plays itself for half a minute of game time, on every key in turn.
            run: |
              inspect-code || exit 1
              [ {{ project.has_browser }} = true ] || exit 0
              echo '
              for (let frame = 0; frame < 1800; frame++) {
                playing ??= newGame();
                Object.keys(held).forEach((key, at) => { held[key] = Math.floor(frame / 40) % 6 === at; });
                advance(1 / 60);
              }' >> game.js
              browse
            stdin: '[{"do": "click", "target": "#start"}, {"do": "press", "text": "ArrowLeft"}, {"do": "expect", "target": "#status", "text": "Playing"}]'
      - {id: played, title: Play the version that was kept, when: program, <<: *playtest}

  - id: ready_made
    title: Use the ready-made game
    when: not (played and played.passed)
    writes: game.js
    text: |
      // Collect the prizes and avoid the hazards. The third hit ends the game.
      const SPEED = {{ 90 if design.pace == "gentle" else 210 if design.pace == "fast" else 140 }};
      const DRIFT = {{ "{ x: -1, y: 0 }" if design.things_come_from == "the right" else "{ x: 0, y: -1 }" if design.things_come_from == "below" else "{ x: 0, y: 1 }" }};
      const SIZE = 48;

      function newGame() {
        return { score: 0, over: false, lives: 3, x: WIDTH / 2, y: HEIGHT / 2, things: [], wait: 0 };
      }

      function entering(drift, length) {
        if (drift === 0) return Math.random() * length;
        return drift > 0 ? -SIZE / 2 : length + SIZE / 2;
      }

      function update(state, keys, seconds) {
        state.x = Math.max(0, Math.min(WIDTH, state.x + (keys.right - keys.left) * 300 * seconds));
        state.y = Math.max(0, Math.min(HEIGHT, state.y + (keys.down - keys.up) * 300 * seconds));
        state.wait -= seconds;
        if (state.wait <= 0) {
          state.wait = 80 / SPEED;
          const name = Math.random() < 0.5 ? "prize" : "hazard";
          state.things.push({ name, x: entering(DRIFT.x, WIDTH), y: entering(DRIFT.y, HEIGHT) });
        }
        const distance = (SPEED + 6 * state.score) * seconds;
        state.things = state.things.filter((thing) => {
          thing.x += DRIFT.x * distance;
          thing.y += DRIFT.y * distance;
          if (Math.hypot(thing.x - state.x, thing.y - state.y) > 0.8 * SIZE) {
            return thing.x > -SIZE && thing.y > -SIZE && thing.y < HEIGHT + SIZE;
          }
          if (thing.name === "prize") state.score += 1;
          else state.lives -= 1;
          return false;
        });
        state.over = state.lives <= 0;
      }

      function draw(state) {
        for (const thing of state.things) drawArt(thing.name, thing.x, thing.y, SIZE);
        drawArt("player", state.x, state.y, SIZE);
        for (let life = 0; life < state.lives; life++) drawArt("player", 20 + 26 * life, 20, 22);
      }
    check: {rounds: 0, <<: *playtest}

  - id: document
    title: Write the design document
    writes: README.md
    text: |
      # {{ design.title | cell }}

      Open [index.html](index.html) and press Start. Play with the arrow keys, or the buttons under the game.

      {% if not ready_made %}
      {{ design.rules }}
      {% else %}
      Collect the prizes and avoid the hazards, which come from {{ design.things_come_from }}. The third hit ends the game.

      {% if size != "smallest" %}
      **The programmer's game did not pass its check.**
      {% endif %}
      This is the studio's ready-made catch-and-dodge game. The team chose its theme, direction, pace and art.
      {% endif %}

      | Picture | Shows | Made by |
      |---|---|---|
      {% for each in art %}
      | [{{ each.name }}](art/{{ each.name }}.{{ each.suffix }}) | {{ design[each.name] | cell }} | {{ each.maker }} |
      {% endfor %}

      {% if project.has_browser %}
      A browser played it for half a minute of game time with no error. Nobody has judged whether it is fun.
      {% else %}
      Its code was inspected, but this machine has no browser to play it in.
      {% endif %}
