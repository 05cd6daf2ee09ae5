// Draws the report. Names come from users' files, so they only ever enter the page as text.
"use strict";

const byId = (id) => document.getElementById(id);
const { figures, scenes } = JSON.parse(byId("data").textContent);

// Okabe and Ito's colours, which colour-blind readers can tell apart, then some for further methods.
const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#888888",
  "#882255", "#999933", "#6f4fd0", "#8c5a2b", "#44aa99"];

const fixed = (value, digits) => value.toFixed(digits);
const decibels = (value) => (value === null ? "exact" : fixed(value, 2));
const milliseconds = (seconds) => fixed(1000 * seconds, 1);
const bytes = (size) => `${size.toLocaleString("en")} bytes`;
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

function fillTable(id, heads, rows) {
  const table = byId(id);
  table.replaceChildren();
  for (const cells of rows) {
    const row = table.insertRow();
    for (const cell of cells) {
      Object.assign(row.insertCell(), typeof cell === "object" ? cell : { textContent: cell });
    }
  }
  table.createTHead().insertRow().append(
    ...heads.map((textContent) => Object.assign(document.createElement("th"), { textContent })));
}

function fillMenu(id, labels, chosen, onChange) {
  const menu = byId(id);
  menu.replaceChildren(...labels.map((label) => new Option(label)));
  menu.selectedIndex = chosen;
  menu.onchange = onChange;
}

// Cells for kohodec's cost over another codec's.
function verdict(ratio, better, worse) {
  if (ratio === null) return "–";
  const [textContent, className] = ratio <= 1 ? [better(), "win"] : [worse(), "loss"];
  return { textContent, className };
}
const sizeCell = (r) =>
  verdict(r, () => `${fixed(100 - 100 * r, 1)}% smaller`, () => `${fixed(100 * r - 100, 1)}% larger`);
const timeCell = (r) =>
  verdict(r, () => `${fixed(1 / r, 1)}× as fast`, () => `${fixed(r, 1)}× as long`);

function draw(tag, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return byId("chart").appendChild(shape);
}

// Round ticks that cover the values, and the map from a value to a position in the chart.
function axis(values, from, to) {
  const low = Math.min(...values);
  const span = Math.max(...values) - low || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 10));
  const step = unit * [1, 2, 5, 10].find((factor) => span / (unit * factor) <= 10);
  const [first, last] = [Math.floor(low / step), Math.ceil((low + span) / step)];
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, i) => +((first + i) * step).toPrecision(6)),
    at: (value) => from + ((to - from) * (value / step - first)) / (last - first),
  };
}

function drawChart(curves) {
  const [left, right, top, bottom] = [64, 840, 12, 390];
  const inexact = (points) => points.filter((point) => point.psnr !== null);
  const all = inexact(Object.values(curves).flat());
  byId("chart").replaceChildren();
  if (!all.length) return draw("text", { x: 430, y: 200 }, "Every codec kept this exact.");
  const x = axis([0, ...all.map((point) => point.bits_per_pixel)], left, right);
  const y = axis(all.map((point) => point.psnr), bottom, top);
  for (const tick of x.ticks) {
    draw("line", { x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom });
    draw("text", { x: x.at(tick), y: bottom + 20 }, tick);
  }
  for (const tick of y.ticks) {
    draw("line", { x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) });
    draw("text", { x: left - 18, y: y.at(tick) + 5 }, tick);
  }
  draw("text", { x: (left + right) / 2, y: bottom + 44 }, "File size (bits per pixel)");
  draw("text", { transform: `translate(16 ${(top + bottom) / 2}) rotate(-90)` }, "PSNR (dB), higher is better");
  Object.values(curves).forEach((points, index) => {
    const places = inexact(points).map((point) => [x.at(point.bits_per_pixel), y.at(point.psnr)]);
    draw("polyline", { points: places.join(" "), stroke: COLOURS[index] });
    for (const [cx, cy] of places) draw("circle", { cx, cy, r: 3.5, fill: COLOURS[index] });
  });
}

function showCurves(curves) {
  drawChart(curves);
  byId("legend").replaceChildren(...Object.entries(curves).map(([codec, points], index) => {
    const item = document.createElement("li");
    item.textContent = points.every((point) => point.psnr === null) ? `${codec} (exact)` : codec;
    item.style.setProperty("--colour", COLOURS[index]);
    return item;
  }));
  fillTable("points",
    ["Codec", "Setting", "Bits per pixel", "Ratio", "PSNR", "R", "G", "B", "Mean of R, G, B", "Encode, ms", "Decode, ms"],
    Object.entries(curves).flatMap(([codec, points]) => points.map((p) => [
      codec, p.setting, fixed(p.bits_per_pixel, 3), fixed(p.compression_ratio, 1),
      ...[p.psnr, ...p.psnr_rgb, p.psnr_rgb_mean].map(decibels),
      milliseconds(p.encode_seconds), milliseconds(p.decode_seconds)])));
}

function showLossy() {
  fillTable("gains", ["Against", "kohodec's files", "Encoding", "Decoding", "Pictures"],
    Object.entries(figures.gains).map(([codec, gain]) => [
      codec, sizeCell(gain.size), timeCell(gain.encode_seconds), timeCell(gain.decode_seconds), gain.pictures]));
  const subjects = [{ name: "All together", curves: figures.curves }, ...figures.pictures.filter((p) => p.curves)];
  const show = () => showCurves(subjects[byId("subject").selectedIndex].curves);
  fillMenu("subject", subjects.map((subject) => subject.name), 0, show);
  show();
}

function showCrops() {
  const zooms = [1, 2, 4, 8];
  const viewer = byId("viewer");
  const pan = { x: 0, y: 0 }; // in pixels of the crop
  const zoom = () => zooms[byId("zoom").selectedIndex];
  const within = (value, reach) => Math.max(-reach, Math.min(reach, value));

  function place() {
    const { width, height } = scenes[byId("scene").selectedIndex];
    pan.x = within(pan.x, Math.max(0, width - viewer.clientWidth / zoom()) / 2);
    pan.y = within(pan.y, Math.max(0, height - viewer.clientHeight / zoom()) / 2);
    for (const image of viewer.querySelectorAll("img")) {
      image.style.transform = `translate(-50%, -50%) scale(${zoom()}) translate(${pan.x}px, ${pan.y}px)`;
    }
    viewer.style.setProperty("--split", `${byId("split").value}%`);
  }

  function show() {
    for (const side of ["left", "right"]) {
      const crop = scenes[byId("scene").selectedIndex].crops[byId(side).selectedIndex];
      byId(`${side}-crop`).src = crop.uri;
      byId(`${side}-caption`).textContent = crop.size === null ? crop.codec : `${crop.codec}, ${bytes(crop.size)}`;
    }
    place();
  }

  const codecs = scenes[0].crops.map((crop) => crop.codec);
  fillMenu("scene", scenes.map((scene) => `${scene.name}, quality ${scene.quality}`), 0, show);
  fillMenu("left", codecs, 1, show);
  fillMenu("right", codecs, 2, show);
  fillMenu("zoom", zooms.map((factor) => `${factor}×`), 1, place);
  byId("split").oninput = place;
  viewer.onpointerdown = (event) => viewer.setPointerCapture(event.pointerId);
  viewer.onpointermove = (event) => {
    if (!viewer.hasPointerCapture(event.pointerId)) return;
    pan.x += event.movementX / zoom();
    pan.y += event.movementY / zoom();
    place();
  };
  show();
}

function showLossless() {
  const ours = figures.lossless.kohodec;
  fillTable("lossless", ["Codec", "Size", "Ratio", "kohodec's files", "Encode, ms", "Decode, ms"],
    Object.entries(figures.lossless).map(([codec, total]) => [
      codec, bytes(total.size), fixed(total.compression_ratio, 2),
      total === ours ? "" : sizeCell(ours.size / total.size),
      milliseconds(total.encode_seconds), milliseconds(total.decode_seconds)]));
}

function showNotes() {
  fillTable("notes", ["File", "What happened"], figures.notes.map((note) => [note.name, note.text]));
}

byId("scope").textContent = `Measured on ${figures.pictures.length} of ${count(figures.files, "file")}, ` +
  `with kohodec ${figures.version} at effort ${figures.effort}.`;
byId("lossy").hidden = byId("privacy").hidden = !scenes.length;
byId("remarks").hidden = !figures.notes.length;
if (scenes.length) {
  showLossy();
  showCrops();
}
showLossless();
showNotes();
