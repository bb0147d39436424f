// The load by hour, and the slider.
{
  const { days, hours, capacity, stops, start, planned } = JSON.parse(byId("load-data").textContent);
  const percent = (share, digits) => `${fixed(100 * share, digits)}%`;
  const dayName = (day) => day.replace(/^\d-/, "");
  const isOver = (stop, place) => Boolean(capacity) && stop.cells[place] > capacity[place] + 0.05;

  const drawHeatMap = (table, stop, heaviest, withLanes) => {
    const rows = hours.map((hour) => [clock(hour), ...days.map(() => "")]);
    const digits = Math.max(...stop.cells) < 20 ? 1 : 0;
    const least = digits ? 0.05 : 0.5; // any less would read as nobody
    fill(table, ["hour", ...days.map(dayName)], rows).forEach(([, ...cells], down) =>
      cells.forEach((cell, across) => {
        const place = across * hours.length + down;
        const value = stop.cells[place];
        Object.assign(cell.dataset, { weekday: days[across], hour: hours[down], value });
        if (!value) return;
        cell.textContent = (isOver(stop, place) ? "▲" : "") + (value < least ? `<${2 * least}` : fixed(value, digits));
        if (withLanes) add(cell, "small", ` of ${capacity[place].toLocaleString("en")}`);
        cell.classList.toggle("over", isOver(stop, place));
        // Never so dark that the number is hard to read.
        cell.style.setProperty("--depth", Math.sqrt(value / heaviest));
      }),
    );
  };

  const own = stops[start];
  drawHeatMap(byId("own-load"), own, Math.max(...own.cells), Boolean(capacity));
  const over = own.cells.filter((_, place) => isOver(own, place)).length;
  const misfit = `${over} ${over > 1 ? "hours of the week are" : "hour of the week is"} over the lanes, marked ▲.`;
  byId("fit").textContent = !capacity ? own.busiest : `${over ? misfit : "Every hour fits its lanes, on average."} ${own.busiest}`;

  // One colour scale for every rate, so that moving the slider shows the load growing.
  const heaviest = Math.max(...stops.map((stop) => Math.max(...stop.cells)));
  const show = () => {
    const stop = stops[byId("rate").value];
    const chosen = stop.rate
      ? `If we screened ${percent(stop.rate, 0)}`
      : `As it stands, the profile screens ${percent(stop.share, 1)}`;
    const who = planned && !stop.rate ? "Each arrival has its own threshold." : `The threshold is a risk of ${stop.threshold}.`;
    byId("rate").setAttribute("aria-valuetext", chosen);
    byId("chosen").textContent = chosen;
    byId("setting").textContent = `rprof cutoff${stop.rate ? ` --screen-rate ${stop.rate}` : ""}`;
    byId("effect").textContent = `${stop.effect} ${stop.busiest} ${who}`;
    const [x, y] = [100 * stop.share, 100 - 100 * stop.capture];
    byId("marker").setAttribute("cx", x);
    byId("marker").setAttribute("cy", y);
    byId("guides").setAttribute("d", `M${x} 100V${y}H0`);
    drawHeatMap(byId("heat-map"), stop, heaviest, false);
    const rows = stop.flights.map(([flight, from, when, screened, all, share]) =>
      [flight, from, when, fixed(screened, 1), fixed(all, 1), percent(share, 0)]);
    fill(byId("flights"), ["flight", "from", "arrives", "screened", "on board", "share"], rows, 3);
  };
  byId("rate").addEventListener("input", show);
  show();
}
