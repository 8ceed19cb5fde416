// Every page works without this script. It adds sound, contexts in place, and word of long waits.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const toast = document.getElementById("working");
const SLOW_MILLISECONDS = 1000;
// Proxies and servers refuse addresses that are much longer.
const LONGEST_TABLE = 7000;
let timer;

// Messages

function quiet() {
  clearTimeout(timer);
  toast.hidden = true;
}

function say(text, milliseconds = 6000) {
  quiet();
  toast.textContent = text;
  toast.hidden = false;
  timer = setTimeout(quiet, milliseconds);
}

function sayIfSlow(stop) {
  quiet();
  timer = setTimeout(() => {
    toast.textContent = `Still working. The service allows up to ${toast.dataset.seconds} seconds. `;
    if (stop) {
      const button = Object.assign(document.createElement("button"), { textContent: "Stop" });
      button.onclick = () => {
        stop();
        quiet();
      };
      toast.append(button);
    }
    toast.hidden = false;
  }, SLOW_MILLISECONDS);
}

const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

const complaint = (html) => parsed(html).querySelector("[role=alert]")?.textContent ?? "That failed.";

/** The response, or null once the user has been told why there is none. */
async function fetched(url, sent) {
  const controller = new AbortController();
  sayIfSlow(sent ? null : () => controller.abort());
  try {
    const response = await fetch(url, { ...sent, signal: controller.signal });
    quiet();
    if (new URL(response.url).pathname === "/login") say("You are logged out. Log in in another tab, and go on here.");
    else if (response.ok) return response;
    else say(complaint(await response.text()));
  } catch (error) {
    if (error.name !== "AbortError") say("The service does not answer. Is it still running?");
  }
  return null;
}

// Sound

const player = document.body.appendChild(new Audio());
let playing = null;

async function play(url, timeline) {
  const wasPlaying = !player.paused && playing?.url === url;
  player.pause();
  if (wasPlaying) return;
  const start = Number(new URL(url, location).searchParams.get("start"));
  const own = (playing = { url });
  const clip = await (await fetched(url))?.blob();
  if (!clip || playing !== own) return;
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(clip);
  try {
    await player.play();
  } catch (error) {
    if (error.name !== "AbortError") say("This browser cannot play the recording.");
    return;
  }
  if (!timeline) return;
  const cursor = timeline.querySelector(".cursor");
  const { from, to } = timeline.dataset;
  (function follow() {
    const share = (Math.max(start, 0) + player.currentTime - from) / (to - from);
    const goesOn = playing === own && !player.paused;
    cursor.hidden = !goesOn || share < 0 || share > 1;
    cursor.style.left = `${100 * share}%`;
    if (goesOn) requestAnimationFrame(follow);
  })();
}

document.addEventListener("pointerdown", (down) => {
  const track = down.target.closest("[data-sound]");
  if (!track || down.button) return;
  const timeline = track.closest(".timeline");
  const band = timeline.querySelector(".chosen");
  const { left, width } = track.getBoundingClientRect();
  const share = (event) => Math.min(Math.max((event.clientX - left) / width, 0), 1);
  const edges = (event) => [share(down), share(event)].sort((a, b) => a - b);
  track.setPointerCapture(down.pointerId);
  track.onpointermove = (event) => {
    const [first, last] = edges(event);
    Object.assign(band.style, { left: `${100 * first}%`, width: `${100 * (last - first)}%` });
    band.hidden = false;
  };
  track.onpointercancel = () => {
    track.onpointermove = track.onpointerup = null;
    band.hidden = true;
  };
  track.onpointerup = (event) => {
    track.onpointermove = track.onpointerup = null;
    let [first, last] = edges(event);
    // A click plays from there to the end of the view.
    if ((band.hidden = (last - first) * width < 4)) last = 1;
    const [from, to] = [timeline.dataset.from, timeline.dataset.to].map(Number);
    const time = (own) => (from + own * (to - from)).toFixed(3);
    play(`${track.dataset.sound}&start=${time(first)}&end=${time(last)}`, timeline);
  };
});

// Contexts

async function contextAt(url) {
  const response = await fetched(url);
  return response && parsed(await response.text()).getElementById("context");
}

function centre(context) {
  for (const box of all(".scroller, .transcript", context)) {
    const mark = box.querySelector(".stretch, mark, .marked")?.getBoundingClientRect();
    const frame = box.getBoundingClientRect();
    if (!mark) continue;
    // Of a stretch that is wider than the frame, the start is shown.
    box.scrollLeft += mark.left + Math.min(mark.width / 2, frame.width * 0.3) - frame.left - frame.width * 0.6;
    box.scrollTop += mark.top + mark.height / 2 - frame.top - frame.height / 2;
  }
}

function closeContext() {
  player.pause();
  document.querySelector(".opened")?.remove();
  const link = document.querySelector("[data-opens-context][aria-expanded=true]");
  link?.setAttribute("aria-expanded", "false");
  return link;
}

async function toggleContext(link) {
  if (closeContext() === link) return;
  link.setAttribute("aria-expanded", "true");
  const context = await contextAt(link.href);
  if (link.getAttribute("aria-expanded") !== "true" || document.querySelector(".opened")) return;
  if (!context) return closeContext();
  const line = link.closest("tr");
  const row = Object.assign(document.createElement("tr"), { className: "opened" });
  Object.assign(row.insertCell(), { colSpan: line.cells.length }).append(context);
  line.after(row);
  centre(context);
  row.scrollIntoView({ block: "nearest" });
}

async function moveContext(link) {
  const old = link.closest("#context");
  const context = await contextAt(link.href);
  if (!context || !old.isConnected) return;
  if (!old.closest(".opened")) history.replaceState(null, "", link.href);
  old.replaceWith(context);
  centre(context);
  const same = all("[data-moves]", context).find((own) => own.dataset.moves === link.dataset.moves);
  (same ?? context).focus({ preventScroll: true });
  if (link.dataset.moves === "More") context.querySelector("mark")?.scrollIntoView({ block: "center" });
}

// Clicks, keys and forms

async function copy(text, message) {
  try {
    await navigator.clipboard.writeText(text);
    say(message);
  } catch {
    prompt("Copy this:", text);
  }
}

document.addEventListener("click", (event) => {
  const { target } = event;
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target) && !target.closest("a");
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (target.matches("[data-copy]")) return copy(target.dataset.copy, "It is copied.");
  if (target.matches("[data-copy-link]")) {
    return copy(location.href, "The link is copied. It shows this view to anyone who has a role in the corpus.");
  }
  const isChoosingText = !getSelection().isCollapsed || target.closest(".code");
  const link = target.closest("a[href]") ?? (isChoosingText ? null : target.closest(".line")?.querySelector("[data-opens-context]"));
  if (!link) return;
  if (link.matches("[data-play], [data-opens-context], [data-moves]")) event.preventDefault();
  if (link.matches("[data-play]")) play(link.href, link.closest(".context, .finding")?.querySelector(".timeline"));
  else if (link.matches("[data-opens-context]")) toggleContext(link);
  else if (link.matches("[data-moves]")) moveContext(link);
  else if (link.matches("[data-download]")) say("Preparing the file. Your browser shows it when it is ready.", 4000);
  else if (!link.hash && !link.target) sayIfSlow(() => window.stop());
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") {
    for (const menu of all(".menu[open]")) menu.open = false;
    closeContext()?.focus();
  }
  if (target.matches("input, textarea, select")) return;
  const lines = all("[data-opens-context]");
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  let wanted;
  if (key === "/") wanted = document.getElementById("query");
  else if (step && lines.includes(target)) wanted = lines[lines.indexOf(target) + step];
  // The key's place counts, so that it works with a Russian layout too.
  else if (event.code === "KeyP") {
    const line = target.closest(".line:not(:has([aria-expanded=true]))");
    (line?.querySelector("[data-play]") ?? document.getElementById("play"))?.click();
  }
  if (wanted) event.preventDefault();
  wanted?.focus();
});

const SENT_AGAIN_AFTER_MILLISECONDS = 3000;
const lastSent = new WeakMap();

document.addEventListener("submit", (event) => {
  const { target: form, timeStamp } = event;
  // A second click would break off the first, and hide its outcome.
  if (form.method === "post" && timeStamp - lastSent.get(form) < SENT_AGAIN_AFTER_MILLISECONDS) return event.preventDefault();
  lastSent.set(form, timeStamp);
  // An import goes on whether or not the browser waits for it.
  sayIfSlow(form.method === "get" ? () => window.stop() : null);
});

// The service keeps no file that it held back, so the page brings it along to be sent again.
for (const label of all("[data-carried]")) {
  const files = new DataTransfer();
  for (const [name, url] of Object.entries(JSON.parse(label.dataset.carried))) {
    const bytes = Uint8Array.from(atob(url.split(",")[1]), (char) => char.charCodeAt(0));
    files.items.add(new File([bytes], name));
  }
  label.querySelector("input").files = files.files;
  label.hidden = true;
}

for (const form of all("[data-tidy]")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const name of new Set(formData.keys())) {
      const filled = formData.getAll(name).filter(Boolean);
      formData.delete(name);
      for (const value of filled) formData.append(name, value);
    }
  });
}

document.querySelector("[name=pasted]")?.addEventListener("input", ({ target }) => {
  const isTooLong = encodeURIComponent(target.value).length > LONGEST_TABLE;
  target.setCustomValidity(isTooLong ? "This is too much for a link. Give the file to the ordcorpus command." : "");
});

document.getElementById("sieve")?.addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const tile of all("li[data-sieved]")) {
    tile.hidden = !words.every((word) => `${tile.textContent.toLowerCase()} ${tile.dataset.sieved}`.includes(word));
  }
  for (const group of all("section[data-sieved]")) group.hidden = !group.querySelector("li:not([hidden])");
  document.getElementById("sieve-empty").hidden = all("li[data-sieved]:not([hidden])").length > 0;
});

addEventListener("pagehide", quiet);
// Asking again for the very page that is shown only scrolls it.
addEventListener("popstate", quiet);
// Some browsers keep a page whatever its headers say, with its ticks and after logging out.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
for (const element of all("[data-needs-script]")) element.hidden = false;
if (matchMedia("(max-width: 900px)").matches) {
  for (const details of all("[data-closed-on-phones]")) details.open = false;
  // The form fills the screen, and would hide what it gave.
  const form = document.getElementById("ask");
  form?.setAttribute("action", `${form.getAttribute("action")}#results`);
}
for (const list of all(".facet > div")) list.scrollTop = list.querySelector(":checked")?.parentElement.offsetTop - 50;
all(".context, .finding").forEach(centre);
