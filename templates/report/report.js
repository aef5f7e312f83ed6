"use strict";
// Charts are canvases, since a grid can have 60,000 cells. Whatever a setter wrote goes in through textContent.
const VERDICTS = {
  ".": ["AC", "#63bf8e"], p: ["partial", "#58aecb"], W: ["WA", "#dd4b4b"], T: ["TLE", "#e8a92f"], M: ["MLE", "#9a6bd6"],
  R: ["RE", "#c95aa0"], O: ["OLE", "#a8703c"], C: ["CE", "#59616d"], J: ["JE", "#3a5bd0"], "-": ["skipped", "#9aa3ae55"],
};
const ROW = 20, AXIS = 62, TOP = 18, MAX_CANVAS = 16000;
const preview = document.getElementById("preview");
const verdictOf = (solution, place) => VERDICTS[solution.marks[place]] || VERDICTS["-"];
const hue = (place) => `hsl(${(210 + place * 137.5) % 360} 62% 48%)`;
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function formatSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${+(bytes / 1024 ** power).toPrecision(3)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

function showPreview(data, place, solution) {
  const test = data.tests[place];
  if (!test) return;
  preview.replaceChildren();
  preview.hidden = false;
  add(preview, "button", "Close").onclick = () => (preview.hidden = true);
  add(preview, "h2", solution ? `${solution.name} on ${test.name}` : `Test ${test.name}`);
  add(preview, "code", test.origin);
  if (test.note) add(preview, "p", test.note);
  if (test.invalid) add(preview, "pre", test.invalid, "fail");
  if (solution?.reasons[place]) add(preview, "pre", `${verdictOf(solution, place)[0]}: ${solution.reasons[place]}`, "fail");
  for (const [name, shown] of Object.entries({ input: test.input, answer: test.answer, ...solution?.streams[place] })) {
    if (!shown) continue;
    add(preview, "h3", `${name}, ${formatSize(shown.size)}${shown.first_line > 1 ? `, from line ${shown.first_line}` : ""}`);
    add(preview, "pre", shown.lines.join("\n") + (shown.more ? "\n..." : ""));
  }
  const table = add(preview, "table");
  for (const each of data.solutions) {
    const row = add(table, "tr");
    add(add(row, "td"), "button", each.name).onclick = () => showPreview(data, place, each);
    add(row, "td", verdictOf(each, place)[0], each.marks[place] === "." ? "pass" : "fail");
    add(row, "td", each.kib[place] ? `${each.ms[place]} ms` : "", "n");
    add(row, "td", each.kib[place] ? formatSize(each.kib[place] * 1024) : "", "n");
  }
}

// Sizes a canvas, marks where each set starts, and returns its pen.
function chart(canvas, data, width, height, left) {
  const scale = Math.min(devicePixelRatio, 2 * MAX_CANVAS / width);
  Object.assign(canvas, { width: width * scale, height: height * scale });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d"), step = (width - left) / data.tests.length;
  pen.scale(scale, scale);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const starts = data.tests.flatMap((test, place) => (test.set !== data.tests[place - 1]?.set ? [place] : []));
  starts.forEach((place, index) => {
    const x = left + place * step, room = ((starts[index + 1] ?? Infinity) - place) * step - 6;
    pen.fillStyle = themed("--line");
    pen.fillRect(x, 0, 1, height);
    pen.fillStyle = themed("--quiet");
    let label = data.tests[place].set;
    while (label && pen.measureText(label).width > room) label = label.slice(0, -1);
    pen.fillText(label, x + 4, 8);
  });
  const placeAt = (event) => Math.floor((event.offsetX - left) / step);
  canvas.onmousemove = (event) => (canvas.title = data.tests[placeAt(event)]?.name ?? "");
  return { pen, step, placeAt };
}

function rule(pen, y, width, label, colour) {
  pen.fillStyle = themed(colour);
  pen.fillRect(AXIS, y, width - AXIS, 1);
  pen.fillStyle = themed(colour === "--line" ? "--quiet" : colour);
  pen.fillText(label, 0, y);
}

function drawGrid(section, data) {
  const canvas = section.querySelector(".grid canvas"), count = data.tests.length;
  const cell = Math.min(22, Math.max(3, Math.floor(canvas.parentElement.clientWidth / count)));
  const { pen, step, placeAt } = chart(canvas, data, Math.min(cell * count, MAX_CANVAS), TOP + ROW * data.solutions.length, 0);
  pen.textAlign = "center";
  data.solutions.forEach((solution, row) => {
    // Failures are drawn last, so that one stays visible among thousands of passes.
    for (const failing of [false, true])
      [...solution.marks].forEach((mark, place) => {
        if (".- ".includes(mark) === failing) return;
        pen.fillStyle = verdictOf(solution, place)[1];
        pen.fillRect(place * step, TOP + row * ROW + 1, step > 5 ? step - 1 : Math.max(step, 1), ROW - 2);
        pen.fillStyle = "#fff";
        if (failing && step >= 12) pen.fillText(mark, (place + 0.5) * step, TOP + (row + 0.55) * ROW);
      });
  });
  canvas.onclick = (event) => showPreview(data, placeAt(event), data.solutions[Math.floor((event.offsetY - TOP) / ROW)]);
}

function drawTimes(section, data, only) {
  const canvas = section.querySelector(".times"), width = section.clientWidth, height = 240;
  const { pen, step, placeAt } = chart(canvas, data, width, height, AXIS);
  const most = data.solutions.flatMap((each) => each.ms).reduce((a, b) => Math.max(a, b), data.limit_ms) * 1.05;
  const y = (ms) => height - 8 - (ms / most) * (height - 8 - TOP), dot = step > 6 ? 6 : 2;
  for (const share of [0, 0.5]) rule(pen, y(data.limit_ms * share), width, `${(data.limit_ms * share) / 1000} s`, "--line");
  rule(pen, y(data.limit_ms), width, `limit ${data.limit_ms / 1000} s`, "--error");
  data.solutions.forEach((solution, index) => {
    if (only && only !== solution) return;
    pen.fillStyle = hue(index);
    solution.ms.forEach((ms, place) => {
      if (solution.kib[place]) pen.fillRect(AXIS + (place + 0.5) * step - dot / 2, y(ms) - dot / 2, dot, dot);
    });
  });
  canvas.onclick = (event) => showPreview(data, placeAt(event), only);
}

function drawSizes(section, data) {
  const canvas = section.querySelector(".sizes"), width = section.clientWidth, height = 110;
  const { pen, step, placeAt } = chart(canvas, data, width, height, AXIS);
  const most = data.tests.reduce((size, test) => Math.max(size, test.size), 1);
  const y = (size) => height - 8 - (Math.log1p(size) / Math.log1p(most)) * (height - 10 - TOP);
  for (const size of [most, Math.round(Math.sqrt(most))]) rule(pen, y(size), width, formatSize(size), "--line");
  pen.fillText("log scale", 0, y(0));
  data.tests.forEach((test, place) => {
    pen.fillStyle = test.invalid ? themed("--error") : "#7f9cc4";
    pen.fillRect(AXIS + place * step + 1, y(test.size), step > 4 ? step - 2 : Math.max(step, 1), y(0) - y(test.size));
  });
  canvas.onclick = (event) => showPreview(data, placeAt(event));
}

function legendItem(legend, tag, text, colour) {
  const item = add(legend, tag);
  add(item, "i").style.background = colour;
  item.append(text);
  return item;
}

for (const source of document.querySelectorAll('.problem > script[type="application/json"]')) {
  const section = source.parentElement, data = JSON.parse(source.textContent);
  let only;
  const draw = () => {
    drawSizes(section, data);
    if (data.solutions.length) drawGrid(section, data), drawTimes(section, data, only);
  };
  section.querySelector(".tests tbody").onclick = (event) => showPreview(data, event.target.closest("tr").sectionRowIndex);
  const buttons = data.solutions.map((solution, index) => {
    add(section.querySelector(".names"), "div", solution.name);
    const button = legendItem(section.querySelector(".legend.solutions"), "button", solution.name, hue(index));
    button.onclick = () => {
      only = only === solution ? undefined : solution;
      buttons.forEach((each) => each.setAttribute("aria-pressed", each === button && !!only));
      drawTimes(section, data, only);
    };
    return button;
  });
  for (const [mark, [name, colour]] of Object.entries(VERDICTS))
    if (data.solutions.some((each) => each.marks.includes(mark))) legendItem(section.querySelector(".verdicts"), "span", name, colour);
  if (data.solutions.length) add(section.querySelector(".verdicts"), "span", "Click a cell to see the test and the output.");
  draw();
  addEventListener("resize", draw);
}
addEventListener("keydown", (event) => event.key === "Escape" && (preview.hidden = true));
