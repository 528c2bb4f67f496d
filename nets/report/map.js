"use strict";
// Shows the unit under the pointer, and marks it on every picture of the map. Data reaches the page only as textContent.
const map = JSON.parse(document.getElementById("units").textContent);
const panel = document.getElementById("unit");
const frames = [...document.querySelectorAll("[data-place]")].map(element => {
  const [width, height, x, y, step] = element.dataset.place.split(" ").map(Number);
  const mark = element.appendChild(Object.assign(document.createElement("div"), {className: "mark", hidden: true}));
  return {element, width, height, x, y, step, mark};
});
let shown = -1, held = false;

function centre(frame, unit) {
  const row = Math.floor(unit / map.Width);
  return [frame.x + frame.step * (unit % map.Width + map.Shifts[row]), frame.y + frame.step * map.RowStep * row];
}

function unitAt(frame, event) {
  const box = frame.element.getBoundingClientRect();
  const x = (event.clientX - box.left) / box.width * frame.width, y = (event.clientY - box.top) / box.height * frame.height;
  const above = Math.floor((y - frame.y) / frame.step / map.RowStep);
  let nearest = -1, least = 0.71 * frame.step;
  for (const row of [above, above + 1]) {
    const column = Math.round((x - frame.x) / frame.step - map.Shifts[row]);
    if (!(column >= 0 && column < map.Width)) continue; // also off the top or the bottom
    const unit = row * map.Width + column, [cx, cy] = centre(frame, unit), distance = Math.hypot(x - cx, y - cy);
    if (distance < least) [nearest, least] = [unit, distance];
  }
  return nearest;
}

function describe(unit, plane) {
  panel.querySelector("h3").textContent = `Unit ${unit} (x ${unit % map.Width}, y ${Math.floor(unit / map.Width)})`;
  const table = panel.querySelector("table");
  table.replaceChildren();
  for (const line of map.Lines) {
    const value = line.Values[unit];
    const named = ([index, amount]) => line.Names[index] + (amount === undefined ? "" : ` (${amount}${line.Suffix})`);
    const text = line.Names ? (value ?? []).map(named).join(", ") : value;
    const row = table.insertRow(line.Name === plane ? 0 : -1);
    row.className = line.Name === plane ? "plane" : "";
    row.appendChild(document.createElement("th")).textContent = line.Name;
    row.insertCell().textContent = text === "" ? "none" : text;
  }
}

function show(unit, from, hold) {
  [shown, held] = [unit, hold && unit >= 0];
  panel.hidden = unit < 0;
  panel.classList.toggle("held", held);
  for (const frame of frames) {
    frame.mark.hidden = unit < 0;
    if (unit < 0) continue;
    const [x, y] = centre(frame, unit);
    Object.assign(frame.mark.style, {left: `${100 * x / frame.width}%`, top: `${100 * y / frame.height}%`, width: `${100 * frame.step / frame.width}%`});
  }
  if (unit < 0) return;
  describe(unit, from.element.dataset.column);
  const box = from.element.getBoundingClientRect();
  panel.classList.toggle("left", box.left + box.width / 2 > innerWidth / 2 + 1);
  panel.classList.toggle("top", from.mark.getBoundingClientRect().top > innerHeight * 0.6);
}

for (const frame of frames) {
  const on = (type, listener) => frame.element.addEventListener(type, listener);
  on("pointermove", event => { if (!held && event.pointerType !== "touch" && unitAt(frame, event) !== shown) show(unitAt(frame, event), frame, false); });
  on("pointerleave", () => { if (!held) show(-1); });
  on("click", event => show(unitAt(frame, event), frame, !held || unitAt(frame, event) !== shown));
  on("keydown", event => {
    const move = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -map.Width, ArrowDown: map.Width}[event.key];
    if (!move) return;
    event.preventDefault();
    const unit = shown < 0 ? 0 : shown + move;
    if (unit >= 0 && unit < map.Width * map.Shifts.length) show(unit, frame, true);
  });
}
panel.querySelector("button").addEventListener("click", () => show(-1));
addEventListener("keydown", event => { if (event.key === "Escape") show(-1); });
