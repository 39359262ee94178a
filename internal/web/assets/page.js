// @ts-check
import { offerActions } from "./actions.js";
import { morph } from "./morph.js";

// The server sends a pulse every 2 s, so this much silence is a connection that has died unnoticed.
const SILENCE = 8000;
const RETRY = 1000;
const TYPING = 120;

const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/** @type {EventSource | undefined} */
let source;
let timer = 0;

/** @param {number} delay */
function reconnectIn(delay) {
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    offline.hidden = false;
    connect();
  }, delay);
}

function connect() {
  source?.close();
  clearTimeout(timer);
  // A browser gives one server six connections, and tabs that nobody sees would take them all.
  if (document.hidden) return;
  source = new EventSource(location.pathname + location.search);
  const alive = () => {
    offline.hidden = true;
    reconnectIn(SILENCE);
  };
  source.addEventListener("pulse", alive);
  source.addEventListener("message", (event) => {
    alive();
    const frame = document.createElement("template");
    frame.innerHTML = JSON.parse(event.data);
    morph(main, frame.content);
    showTimes();
  });
  source.addEventListener("error", () => {
    source?.close();
    reconnectIn(RETRY);
  });
  reconnectIn(SILENCE);
}

/** @param {number} seconds @param {boolean} exact */
function spanOf(seconds, exact) {
  const [d, h, m, s] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const parts = d ? [`${d}d`, `${h}h`] : h ? [`${h}h`, `${m}m`] : m ? [`${m}m`, `${s}s`] : [`${s}s`];
  return exact ? parts.join(" ") : parts[0];
}

function showTimes() {
  for (const time of main.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const seconds = Math.max(0, (Date.now() - at.getTime()) / 1000);
    const text = time.dataset.show === "ago" ? `${spanOf(seconds, false)} ago` : spanOf(seconds, true);
    if (time.textContent !== text) time.textContent = text;
    time.title ||= at.toLocaleString();
  }
}

/** Makes a form's fields the page's query, without a reload. @param {Event} event */
function narrow(event) {
  const form = event.target instanceof HTMLFormElement ? event.target : /** @type {HTMLInputElement} */ (event.target).form;
  if (!form?.matches("#search, [data-narrows]")) return;
  event.preventDefault();
  const fields = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  history.replaceState(null, "", location.pathname + (fields.length ? `?${new URLSearchParams(fields)}` : ""));
  // A word from the old stream would set the timer anew, and the new query would never be sent.
  source?.close();
  clearTimeout(timer);
  timer = window.setTimeout(connect, TYPING);
}

function offerThemes() {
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
document.addEventListener("input", narrow);
document.addEventListener("submit", narrow);
document.addEventListener("visibilitychange", connect);
setInterval(showTimes, 1000);
offerThemes();
offerActions();
showTimes();
connect();
