// Shows the game, reads the arrow keys, and remembers the best score.

const DIRECTIONS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down" };

let board = newBoard();
let score = 0;
let best = Number(localStorage.getItem("best")) || 0;

function tile(value) {
  const element = document.createElement("div");
  element.className = "tile";
  if (value) {
    element.textContent = value;
    element.style.setProperty("--rank", Math.log2(value));
  }
  return element;
}

function message() {
  if (isOver(board)) return "Game over.";
  return isWon(board) ? "You made 2048!" : "Join equal tiles with the arrow keys.";
}

function draw() {
  document.getElementById("board").replaceChildren(...board.map(tile));
  document.getElementById("score").textContent = score;
  document.getElementById("best").textContent = best;
  document.getElementById("status").textContent = message();
}

document.addEventListener("keydown", (event) => {
  const direction = DIRECTIONS[event.key];
  if (!direction) return;
  event.preventDefault();
  const result = move(board, direction);
  if (!result.moved) return;
  board = addTile(result.board);
  score += result.gained;
  if (score > best) {
    best = score;
    localStorage.setItem("best", best);
  }
  draw();
});

document.getElementById("new-game").addEventListener("click", () => {
  board = newBoard();
  score = 0;
  draw();
});

draw();
