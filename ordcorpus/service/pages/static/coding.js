// Coding lines by keyboard. Codes are saved as they are typed; without this, the button saves them.
"use strict";

{
  const form = document.getElementById("coding");
  const state = document.getElementById("saved");
  const boxes = all("[data-code]");
  const values = all("#code-values option").map((option) => option.value);
  const hasDigitKeys = values.every((value) => !/^\d/.test(value));
  const QUIET_MILLISECONDS = 1200;
  let waiting;
  let saving = Promise.resolve();

  const stored = (box) => form.elements[`was.${box.dataset.code}`];
  // What is still being typed is no code yet.
  const changed = (except) => boxes.filter((box) => box !== except && box.value !== stored(box).value);

  async function send() {
    const sent = changed(document.activeElement).map((box) => [box, box.value]);
    if (!sent.length) return;
    const body = new URLSearchParams({ column: form.elements.column.value });
    for (const [box, value] of sent) body.append(box.name, value);
    state.textContent = "Saving…";
    if (await fetched(form.action, { method: "POST", body })) {
      for (const [box, value] of sent) stored(box).value = value;
      state.textContent = "Saved.";
    } else state.textContent = "Not saved.";
  }

  function playLine(box) {
    const link = box.closest("tr").querySelector("[data-play]");
    if (link) play(link.href);
  }

  function goTo(box) {
    if (!box) return document.getElementById("save-codes").focus();
    box.focus();
    box.select();
    if (document.getElementById("play-each")?.checked) playLine(box);
  }

  boxes.forEach((box, number) => {
    box.addEventListener("blur", () => {
      clearTimeout(waiting);
      if (changed().length) state.textContent = "";
      waiting = setTimeout(() => (saving = saving.then(send)), QUIET_MILLISECONDS);
    });
    box.addEventListener("keydown", (event) => {
      if (event.isComposing || event.metaKey || event.altKey) return;
      const isWhole = box.selectionStart === 0 && box.selectionEnd === box.value.length;
      const listed = hasDigitKeys && isWhole && !event.ctrlKey && /^[1-9]$/.test(event.key) && values[event.key - 1];
      if (listed) box.value = listed;
      if (event.ctrlKey && event.code === "Space") playLine(box);
      else if (event.ctrlKey && event.key === "Enter") toggleContext(box.closest("tr").querySelector("[data-opens-context]"));
      else if (listed || event.key === "Enter" || event.key === "ArrowDown") goTo(boxes[number + 1]);
      else if (event.key === "ArrowUp") goTo(boxes[Math.max(number - 1, 0)]);
      else return;
      event.preventDefault();
    });
  });

  let isSent = false;
  form.addEventListener("submit", () => (isSent = true));
  addEventListener("beforeunload", (event) => isSent || !changed().length || event.preventDefault());
  boxes.find((box) => !box.value)?.focus();
}
