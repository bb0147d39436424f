"use strict";
const { days, hours, stops } = JSON.parse(document.getElementById("stops").textContent);
const byId = (id) => document.getElementById(id);
const fixed = (value, digits) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const percent = (share, digits) => `${fixed(100 * share, digits)}%`;

function cell(row, text, { scope, value } = {}) {
  const element = row.appendChild(document.createElement(scope ? "th" : "td"));
  element.textContent = text;
  if (scope) element.scope = scope;
  if (value !== undefined) {
    element.dataset.value = value;
    element.className = "figure";
  }
  return element;
}

// One colour scale for every rate, so that moving the slider shows the load growing.
const heaviest = Math.max(...Object.values(stops).map((stop) => stop.busiest_screened));

function drawHeatMap(stop) {
  const table = byId("heat-map");
  table.replaceChildren();
  const heading = table.createTHead().insertRow();
  cell(heading, "hour", { scope: "col" });
  for (const day of days) cell(heading, day.replace(/^\d-/, ""), { scope: "col" });
  const body = table.createTBody();
  hours.forEach((hour, down) => {
    const row = body.insertRow();
    cell(row, `${String(hour).padStart(2, "0")}:00`, { scope: "row" });
    days.forEach((day, across) => {
      const value = stop.cells[across * hours.length + down];
      const digits = stop.busiest_screened < 20 ? 1 : 0;
      const element = cell(row, value ? fixed(value, digits) : "", { value });
      Object.assign(element.dataset, { weekday: day, hour });
      // Never so dark that the number is hard to read.
      const depth = Math.sqrt(value / heaviest);
      if (value) element.style.background = `hsl(${40 - 26 * depth} 95% ${96 - 36 * depth}%)`;
    });
  });
}

function drawFlights(stop) {
  const body = byId("flights").tBodies[0];
  body.replaceChildren();
  for (const [flight, from, arrives, screened, passengers, share] of stop.flights) {
    const row = body.insertRow();
    cell(row, flight, { scope: "row" });
    cell(row, from);
    cell(row, arrives);
    cell(row, fixed(screened, 1), { value: screened });
    cell(row, fixed(passengers, 1), { value: passengers });
    cell(row, percent(share, 0), { value: share });
  }
}

function show() {
  const rate = Number(byId("rate").value);
  const stop = stops[rate];
  byId("rate").setAttribute("aria-valuetext", `${rate}%`);
  byId("chosen").textContent = `${rate}%`;
  byId("setting").textContent = rate / 100;
  byId("effect").textContent =
    `That is ${fixed(stop.screened_per_day, 1)} a day: those with a risk above ` +
    `${percent(stop.threshold, 2)}. It is expected to capture ${percent(stop.expected_capture, 1)}. ` +
    `The busiest hour is ${stop.busiest}, with ${fixed(stop.busiest_screened, 1)}.`;
  const [x, y] = [100 * stop.screened_share, 100 - 100 * stop.expected_capture];
  byId("marker").setAttribute("cx", x);
  byId("marker").setAttribute("cy", y);
  byId("guides").setAttribute("d", `M${x} 100V${y}H0`);
  drawHeatMap(stop);
  drawFlights(stop);
}

byId("rate").addEventListener("input", show);
window.addEventListener("pageshow", show); // a browser may restore the slider's last place
show();
