"use strict";
const byId = (id) => document.getElementById(id);
const fixed = (value, digits) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;

function add(parent, tag, text = "", properties = {}) {
  const element = Object.assign(document.createElement(tag), { textContent: text }, properties);
  return parent.appendChild(element);
}

// Returns the cells, row by row. The columns from `firstFigure` on are set to the right.
function fill(table, headings, rows, firstFigure = Infinity) {
  table.replaceChildren(...(table.caption ? [table.caption] : []));
  const kind = (column) => ({ className: column >= firstFigure ? "figure" : "" });
  const head = table.createTHead().insertRow();
  headings.forEach((text, column) => add(head, "th", text, { scope: "col", ...kind(column) }));
  const body = table.createTBody();
  return rows.map((texts) => {
    const row = body.insertRow();
    return texts.map((text, column) => {
      const cell = add(row, column ? "td" : "th", text, column ? kind(column) : { scope: "row" });
      cell.classList.toggle("long", /\S{22}/.test(text));
      cell.dataset.label = headings[column];
      return cell;
    });
  });
}

// Paper cannot be unfolded.
let folded = [];
window.addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
window.addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
