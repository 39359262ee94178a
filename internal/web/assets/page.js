// @ts-check
// The entry point of every page. It keeps the page up to date from the server's stream of frames.
import { setUpActions } from "./actions.js";
import { morph } from "./morph.js";

// The server sends a heartbeat ("pulse") every second, so a silence this long means that the connection is dead.
const SILENCE_TIMEOUT_MS = 8000;
const RETRY_DELAY_MS = 1000;
const TYPING_DELAY_MS = 120;

const CONNECTION_LOST = "The connection is lost, so this page may be out of date. If sluice ui has stopped, start it again, " +
  "and open the URL that it prints. Reconnecting…";
const RESTARTED = "sluice ui has been restarted, so this page is out of date. Open the new URL that it has printed.";

const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @type {EventSource | undefined} */
let source;
let timer = 0;

/** @param {string} text Why the page may be out of date. It is empty while the page is live. */
function warn(text) {
  // Screen readers announce every change to an alert.
  if (offline.textContent !== text) offline.textContent = text;
  offline.hidden = !text;
}

/** Finds out why the stream has failed, which an EventSource does not tell. A new server does not know this page's cookie. */
async function diagnose() {
  const response = await fetch("/assets/logo.svg", { signal: AbortSignal.timeout(RETRY_DELAY_MS) }).catch(() => undefined);
  return response?.status === 401 ? RESTARTED : CONNECTION_LOST;
}

/** @param {number} delay @param {string} warning What to say if nothing has arrived by then. */
function reconnectIn(delay, warning = CONNECTION_LOST) {
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    warn(warning);
    connect();
  }, delay);
}

function connect() {
  source?.close();
  clearTimeout(timer);
  // A browser allows six connections per server, and hidden tabs would use them all up.
  if (document.hidden) return;
  source = new EventSource(location.pathname + location.search);
  source.addEventListener("pulse", (event) => {
    warn(JSON.parse(event.data));
    reconnectIn(SILENCE_TIMEOUT_MS);
  });
  source.addEventListener("message", (event) => {
    // Only a pulse says whether the cluster can be read.
    if ([CONNECTION_LOST, RESTARTED].includes(offline.textContent ?? "")) warn("");
    reconnectIn(SILENCE_TIMEOUT_MS);
    const frame = document.createElement("template");
    frame.innerHTML = JSON.parse(event.data);
    morph(main, frame.content);
    showTimes();
  });
  source.addEventListener("error", async (event) => {
    source?.close();
    const warning = await diagnose();
    if (event.target === source) reconnectIn(RETRY_DELAY_MS, warning);
  });
  reconnectIn(SILENCE_TIMEOUT_MS);
}

/**
 * Formats a duration with its two largest units ("3m 20s") if exact is set, and otherwise with the largest ("3m").
 * @param {number} seconds
 * @param {boolean} exact
 */
function formatDuration(seconds, exact) {
  const [d, h, m, s] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const parts = d ? [`${d}d`, `${h}h`] : h ? [`${h}h`, `${m}m`] : m ? [`${m}m`, `${s}s`] : [`${s}s`];
  return exact ? parts.join(" ") : parts[0];
}

function showTimes() {
  for (const time of main.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const seconds = Math.max(0, (Date.now() - at.getTime()) / 1000);
    const text = time.dataset.show === "ago" ? `${formatDuration(seconds, false)} ago` : formatDuration(seconds, true);
    if (time.textContent !== text) time.textContent = text;
    time.title ||= at.toLocaleString();
  }
}

/**
 * Copies the fields of a filter form into the page's URL, and reconnects to get the filtered page without a reload.
 * @param {Event} event
 */
function applyFilter(event) {
  const form = event.target instanceof HTMLFormElement ? event.target : /** @type {HTMLInputElement} */ (event.target).form;
  if (!form?.matches("#search, [data-filter]")) return;
  event.preventDefault();
  const fields = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  history.replaceState(null, "", location.pathname + (fields.length ? `?${new URLSearchParams(fields)}` : ""));
  // Close the old stream first. An event from it would reset the timer, and the new query would never be sent.
  source?.close();
  clearTimeout(timer);
  timer = window.setTimeout(connect, TYPING_DELAY_MS);
}

function setUpThemeToggle() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  document.getElementById("theme")?.addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
  });
}

document.addEventListener("keydown", (event) => {
  const search = /** @type {HTMLElement | null} */ (document.querySelector("#search input"));
  if (event.key === "/" && search && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    search.focus();
  }
});
document.addEventListener("input", applyFilter);
document.addEventListener("submit", applyFilter);
document.addEventListener("visibilitychange", connect);
setInterval(showTimes, 1000);
setUpThemeToggle();
setUpActions();
showTimes();
connect();
