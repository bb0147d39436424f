// The look-up, the rules and the sheets. Every decision was made by rprof: see lookup.py.
{
  const data = JSON.parse(byId("rules-data").textContent);
  const { terms, ages, steps, weekdays, firstOverride, overrides, ranked } = data;
  const [first, ...others] = terms;
  const count = (some) => some.reduce((product, term) => product * term.levels.length, 1);
  const perTable = count(others);
  const PAGE = 10;
  const MOST_COLUMNS = 5;

  const isOther = (term, level) => level === term.levels.length - 1;
  const nameOf = (term, level) => (isOther(term, level) ? "any other" : term.levels[level]);
  const titleOf = (key) => (isOther(first, key) ? `Any other ${first.label}` : `${first.label} ${first.levels[key]}`);
  const arrivalName = ([weekday, hour]) => `${weekdays[weekday]} ${clock(hour)}`;
  const span = (from, to) =>
    to - from === ages - 1 ? "all" : to === ages - 1 ? `${from} and over` : from === to ? `${from}` : `${from} to ${to}`;
  const screens = (cell, step) => (cell >= firstOverride ? overrides[cell - firstOverride][1] : cell >= step);
  const levelsOf = (some, combination) =>
    some.map((term, n) => Math.floor(combination / count(some.slice(n + 1))) % term.levels.length);
  const namesOf = (some, combination) => levelsOf(some, combination).map((level, n) => nameOf(some[n], level));

  const unpacked = [];
  const unpack = async (text) => {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const reader = new DecompressionStream("deflate");
    const writer = reader.writable.getWriter();
    writer.write(bytes);
    writer.close();
    const buffer = await new Response(reader.readable).arrayBuffer();
    return new (data.bytes === 1 ? Uint8Array : Uint16Array)(buffer);
  };
  const tableOf = (key) => (unpacked[key] ??= unpack(data.tables[key]));

  const offer = (select, term) => term.levels.forEach((_, level) => select.add(new Option(nameOf(term, level), level)));

  // One passenger

  const selects = [...document.querySelectorAll("#look-up .level")];
  const [age, arrival, verdict] = ["age", "arrival", "verdict"].map(byId);
  selects.forEach((select, n) => offer(select, terms[n]));

  const offerArrivals = () => {
    const planned = steps[selects[0].value].arrivals;
    arrival?.replaceChildren(
      ...planned.map((one, n) => new Option(arrivalName(one), n)),
      new Option(planned.length ? "on another day" : "on any day", -1),
    );
  };

  const lookUp = async () => {
    verdict.ariaBusy = "true";
    const key = selects[0].value;
    const table = await tableOf(key);
    if (key !== selects[0].value) return; // a later choice will answer
    verdict.ariaBusy = "false";
    verdict.replaceChildren();
    verdict.className = "";
    if (age && !age.validity.valid) {
      verdict.textContent = `Give an age in whole years, from 0 to ${ages - 1}.`;
      return;
    }
    const combination = others.reduce((sum, term, n) => sum * term.levels.length + Number(selects[n + 1].value), 0);
    const cell = table[combination * ages + Number(age?.value ?? 0)];
    const own = steps[key];
    const landing = own.arrivals[arrival?.value];
    const step = landing ? landing[2] : own.otherwise;
    const [screen, byRoster] = [screens(cell, step), Boolean(landing) || own.planned];
    const bar = `${byRoster ? "the roster's threshold for this arrival" : "the threshold"}, ${own.bars[step - 1]}`;
    const [decider, , why] = overrides[cell - firstOverride] ??
      [byRoster ? "roster" : "risk", screen, `The estimated chance of non-compliance is ${screen ? "" : "not "}above ${bar}.`];
    verdict.className = screen ? "screen" : "pass";
    verdict.dataset.decidedBy = decider;
    add(verdict, "strong", screen ? "Screen" : "Do not screen");
    add(verdict, "span", why);
  };
  selects[0].addEventListener("input", offerArrivals);
  selects[0].form.addEventListener("input", lookUp);
  selects[0].form.addEventListener("submit", (event) => event.preventDefault());

  // The largest rules

  const whenFor = (key, cell) => {
    const { arrivals } = steps[key];
    const some = arrivals.filter(([, , step]) => screens(cell, step));
    if (some.length === arrivals.length) return "every arrival";
    const isAlone = (one) => arrivals.filter(([weekday]) => weekday === one[0]).length === 1;
    return some.map((one) => (isAlone(one) ? weekdays[one[0]] : arrivalName(one))).join(", ");
  };

  const plain = (text) => text.toUpperCase().replace(/\s/g, "").replace(/^([A-Z]+)0+/, "$1");
  let shown = PAGE;
  const listRules = () => {
    const sought = plain(byId("search").value);
    const wanted = first.levels.map((_, key) => plain(nameOf(first, key)).includes(sought));
    const found = ranked.filter(([combination]) => wanted[Math.floor(combination / perTable)]);
    const keep = (cells) => cells.filter((cell) => cell !== false);
    const headings = keep([...terms.map((term) => term.label), ages > 1 && "ages", data.byDay && "when", "by", data.per]);
    const rows = found.slice(0, shown).map(([combination, from, to, cell, load]) =>
      keep([
        ...namesOf(terms, combination),
        ages > 1 && span(from, to),
        data.byDay && whenFor(Math.floor(combination / perTable), cell),
        { policy: "policy", unseen: "unseen code" }[overrides[cell - firstOverride]?.[0]] ?? "risk",
        fixed(load, data.per === "in all" ? 0 : ranked[0][4] < 10 ? 2 : 1),
      ]),
    );
    fill(byId("ranked"), headings, rows, headings.length - 1);
    byId("ranked").hidden = !rows.length;
    byId("more").hidden = found.length <= shown;
    byId("matches").textContent = rows.length
      ? `The largest ${rows.length} of ${fixed(found.length, 0)}. Smaller rules are on the sheets.`
      : "None of these rules met 5 or more in the data here. The sheets have every rule.";
    return found;
  };
  byId("search").addEventListener("input", () => {
    shown = PAGE;
    const [largest] = listRules();
    const exact = first.levels.findIndex((level) => plain(level) === plain(byId("search").value));
    if (exact >= 0 || largest) byId("sheet-for").value = exact >= 0 ? exact : Math.floor(largest[0] / perTable);
    showSheet();
  });
  byId("more").addEventListener("click", () => {
    shown += 4 * PAGE;
    listRules();
  });

  // The sheets

  const agesFor = (table, combination, step) => {
    const spans = [];
    for (let year = 0, from = null; year <= ages; year++) {
      const screen = year < ages && screens(table[combination * ages + year], step);
      if (screen) from ??= year;
      else if (from !== null) [spans[spans.length], from] = [span(from, year - 1), null];
    }
    return spans.join(", ");
  };

  // A short last characteristic goes across the page. Rows that would read the same are joined.
  const last = others.at(-1);
  const across = others.length > 1 && last.levels.length <= MOST_COLUMNS ? last : null;
  const down = across ? others.slice(0, -1) : others;
  const drawRules = (parent, table, step) => {
    const columns = across?.levels.map((_, level) => `${across.label}: ${nameOf(across, level)}`) ?? ["screen"];
    const cellsOf = (row) => columns.map((_, n) => agesFor(table, row * columns.length + n, step) || "none");
    // The last row is for unseen codes. Where one code names a row, it stands for all that read as it does.
    const rest = cellsOf(count(down) - 1);
    const groups = new Map();
    for (let row = 0; row < count(down); row++) {
      const cells = cellsOf(row);
      const key = cells.join("|");
      if (key === rest.join("|") && (down.length < 2 || row === count(down) - 1)) continue;
      if (!groups.has(key)) groups.set(key, { cells, names: [] });
      groups.get(key).names.push(namesOf(down, row).join(" + "));
    }
    const rows = [...groups.values()].map(({ names, cells }) => [names.join(", "), ...cells]);
    const element = add(parent, "table");
    add(element, "caption", ages > 1 ? "The ages to screen" : "Which to screen");
    const heading = down.map((term) => term.label).join(" + ") || data.unit;
    fill(element, [heading, ...columns], [...rows, [rows.length ? "all the rest" : "any", ...rest]]);
  };

  const chosenArrivals = (key) => {
    const day = byId("sheet-day")?.value;
    return steps[key].arrivals.filter(([weekday]) => !day || weekday === Number(day));
  };
  const makeSheet = async (key) => {
    const [table, own, sheet] = [await tableOf(key), steps[key], document.createElement("article")];
    sheet.className = "sheet";
    add(sheet, "h4", titleOf(key));
    const marks = [...document.querySelectorAll(".simulated, #behind h2, #shift > .stale")].map((mark) => mark.textContent);
    add(sheet, "p", [`${document.title}. ${data.profile}. Written on ${byId("written").textContent}.`, ...marks].join(" "), { className: "source" });
    const byStep = new Map();
    for (const one of chosenArrivals(key)) byStep.set(one[2], [...(byStep.get(one[2]) ?? []), arrivalName(one)]);
    if (!byStep.size || !byId("sheet-day").value) {
      byStep.set(own.otherwise, [...(byStep.get(own.otherwise) ?? []), "on a day that is not in the plan"]);
    }
    for (const [step, names] of byStep) {
      if (own.arrivals.length) add(sheet, "h5", `Arriving ${names.join(", ")}`);
      drawRules(sheet, table, step);
    }
    return sheet;
  };

  let asked = 0;
  const showSheet = async () => {
    const turn = ++asked;
    const sheet = await makeSheet(Number(byId("sheet-for").value));
    if (turn === asked) byId("sheet").replaceChildren(sheet);
  };
  const printSheets = async (keys) => {
    byId("printed").replaceChildren(...(await Promise.all(keys.map(makeSheet))));
    window.print();
  };
  window.addEventListener("afterprint", () => byId("printed").replaceChildren());
  byId("print-one").addEventListener("click", () => printSheets([Number(byId("sheet-for").value)]));
  byId("print-all").addEventListener("click", () =>
    printSheets([...first.levels.keys()].filter((key) => chosenArrivals(key).length || !steps[key].arrivals.length)),
  );
  offer(byId("sheet-for"), first);
  byId("sheet-day")?.append(new Option("every day", ""), ...weekdays.map((day, n) => new Option(day, n)));
  byId("sheets").addEventListener("input", showSheet);

  const [largest] = listRules();
  if (largest) {
    levelsOf(terms, largest[0]).forEach((level, n) => (selects[n].value = level));
    byId("sheet-for").value = selects[0].value;
  }
  offerArrivals();
  lookUp();
  showSheet();
}
