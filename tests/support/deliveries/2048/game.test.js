const assert = require("node:assert/strict");
const test = require("node:test");
const { slide, move, addTile, newBoard, isWon, isOver } = require("./game.js");

const boardWith = (tiles) => Array.from({ length: 16 }, (_, cell) => tiles[cell] ?? 0);

test("equal tiles merge across a gap and score their sum", () => {
  assert.deepEqual(slide([2, 0, 2, 8]), { tiles: [4, 8, 0, 0], gained: 4 });
});

test("a tile merges once in a move", () => {
  assert.deepEqual(slide([2, 2, 4, 4]), { tiles: [4, 8, 0, 0], gained: 12 });
});

test("tiles move to the edge in each direction", () => {
  for (const [direction, cell] of Object.entries({ left: 4, right: 7, up: 1, down: 13 })) {
    assert.deepEqual(move(boardWith({ 5: 2 }), direction).board, boardWith({ [cell]: 2 }));
  }
});

test("a move that changes nothing does not count", () => {
  assert.equal(move(boardWith({ 0: 2 }), "left").moved, false);
});

test("a new tile lands on an empty cell", () => {
  assert.deepEqual(addTile(boardWith({ 0: 8 }), () => 0), boardWith({ 0: 8, 1: 2 }));
});

test("a game starts with two tiles", () => {
  assert.equal(newBoard().filter(Boolean).length, 2);
});

test("2048 wins", () => {
  assert.equal(isWon(boardWith({ 3: 1024 })), false);
  assert.equal(isWon(boardWith({ 3: 2048 })), true);
});

test("the game is over only when no move is left", () => {
  const stuck = [2, 4, 2, 4, 4, 2, 4, 2, 2, 4, 2, 4, 4, 2, 4, 2];
  assert.equal(isOver(stuck), true);
  assert.equal(isOver([4, ...stuck.slice(1)]), false);
});
