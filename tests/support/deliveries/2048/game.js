// The rules of 2048. A board is 16 numbers, row by row, and 0 is an empty cell.

const SIZE = 4;
const GOAL = 2048;
const STEPS = [0, 1, 2, 3];

// For each direction, the cell at a place in a line, counted from the edge that tiles move to.
const CELL = {
  left: (line, place) => line * SIZE + place,
  right: (line, place) => line * SIZE + (SIZE - 1 - place),
  up: (line, place) => place * SIZE + line,
  down: (line, place) => (SIZE - 1 - place) * SIZE + line,
};

function slide(line) {
  const waiting = line.filter((value) => value !== 0);
  const tiles = [];
  let gained = 0;
  while (waiting.length > 0) {
    let value = waiting.shift();
    if (value === waiting[0]) {
      value += waiting.shift();
      gained += value;
    }
    tiles.push(value);
  }
  return { tiles: STEPS.map((place) => tiles[place] ?? 0), gained };
}

function move(board, direction) {
  const next = [...board];
  let gained = 0;
  for (const line of STEPS) {
    const cells = STEPS.map((place) => CELL[direction](line, place));
    const slid = slide(cells.map((cell) => board[cell]));
    cells.forEach((cell, place) => (next[cell] = slid.tiles[place]));
    gained += slid.gained;
  }
  return { board: next, gained, moved: next.some((value, cell) => value !== board[cell]) };
}

function addTile(board, random = Math.random) {
  const empty = [...board.keys()].filter((cell) => board[cell] === 0);
  const chosen = empty[Math.floor(random() * empty.length)];
  const value = random() < 0.9 ? 2 : 4;
  return board.map((old, cell) => (cell === chosen ? value : old));
}

function newBoard(random = Math.random) {
  return addTile(addTile(Array(SIZE * SIZE).fill(0), random), random);
}

function isWon(board) {
  return board.some((value) => value >= GOAL);
}

function isOver(board) {
  return Object.keys(CELL).every((direction) => !move(board, direction).moved);
}

if (typeof module !== "undefined") module.exports = { slide, move, addTile, newBoard, isWon, isOver };
