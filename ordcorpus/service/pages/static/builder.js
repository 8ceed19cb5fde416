// The query builder shows its CQL as it is filled in. The service writes that, as for the search.
"use strict";

{
  const form = document.getElementById("builder");
  const shown = document.getElementById("built");
  const rows = all("[data-word-row]");
  let latest = 0;

  const isFilled = (row) => all("input, select", row).some((field) => field.value);

  async function preview() {
    const lastFilled = rows.findLastIndex(isFilled);
    rows.forEach((row, number) => (row.hidden = number > Math.max(lastFilled + 1, 1)));
    const own = ++latest;
    const answer = await (await fetched(`${form.action}?preview=yes&${new URLSearchParams(new FormData(form))}`))?.json();
    if (!answer || own !== latest) return;
    shown.textContent = answer.query ?? answer.error;
    shown.classList.toggle("wrong", !answer.query);
  }

  const panel = shown?.closest("details");
  panel?.addEventListener("input", preview);
  panel?.addEventListener("toggle", () => panel.open && preview());
  if (panel?.open) preview();
}
