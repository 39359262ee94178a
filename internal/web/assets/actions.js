// @ts-check

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
let toastTimer = 0;

/**
 * How each field goes into the request, by its data-as.
 * @type {Record<string, (field: HTMLInputElement) => object>}
 */
const readers = {
  text: (field) => ({ [field.name]: field.value }),
  number: (field) => ({ [field.name]: Number(field.value) }),
  checked: (field) => ({ [field.name]: field.checked }),
  words: (field) => ({ [field.name]: field.value.split(/[\s,]+/).filter(Boolean) }),
  target: (field) => (field.value ? { to: field.value } : { full: true }),
  skip: () => ({}),
  pin(field) {
    const release = Number(field.value);
    const weight = Number(new FormData(field.form ?? undefined).get("weight"));
    return weight ? { pins: [{ release, weight }] } : { unpin: [release] };
  },
  pairs(field) {
    const pairs = field.value.split("\n").filter((line) => line.trim()).map((line) => {
      const [, key, value] = line.match(/^\s*([^=]+?)\s*=(.+)$/) ?? [];
      if (!key) throw new Error("Write each line of the data as KEY=VALUE.");
      return [key, value];
    });
    return { [field.name]: Object.fromEntries(pairs) };
  },
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {string} text */
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

/** @param {HTMLElement} button */
function confirm(button) {
  const all = /** @type {HTMLElement} */ (document.getElementById("dialogs"));
  const template = /** @type {HTMLTemplateElement} */ (all.querySelector(`[data-name="${button.dataset.dialog}"]`));
  const url = `${all.dataset.api}/${template.dataset.action}`;
  const binding = { release: Number(all.dataset.release), uid: all.dataset.uid };

  const form = make("form", {});
  form.append(template.content.cloneNode(true));
  form.querySelector("h2")?.setAttribute("id", "dialog-title");
  const fields = [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))];
  for (const field of fields) field.value = button.dataset[field.name] ?? field.value;
  for (const place of /** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll("[data-shows]"))) {
    place.textContent = button.dataset[place.dataset.shows ?? ""] ?? "";
  }
  const error = make("p", { className: "error", role: "alert" });
  const submit = make("button", { className: "danger" in template.dataset ? "danger" : "primary", textContent: template.dataset.confirm, type: "submit" });
  const buttons = make("div", { className: "buttons" });
  buttons.append(make("button", { type: "button", textContent: "Cancel", onclick: () => dialog.close() }), submit);
  form.append(error, buttons);

  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await send(url, Object.assign({}, binding, ...fields.map((field) => readers[field.dataset.as ?? "text"](field))));
      dialog.close();
      // The button that had the focus is about to go.
      document.getElementById("main")?.focus({ preventScroll: true });
    } catch (failure) {
      error.textContent = failure instanceof TypeError ? "sluice ui did not answer. Look at the page before you try again." : /** @type {Error} */ (failure).message;
      submit.disabled = false;
    }
  };
  dialog.replaceChildren(form);
  dialog.showModal();
}

/** @param {string} url @param {object} body */
async function send(url, body) {
  const response = await fetch(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  /** @type {{error?: string, next?: string, message?: string, warnings?: string[]}} */
  const answer = await response.json();
  if (!response.ok) throw new Error(`${sentence(answer.error ?? "")} ${answer.next ?? ""}`);
  toast.textContent = [`Done: ${answer.message}`, ...(answer.warnings ?? [])].map(sentence).join(" ").replaceAll("`", "");
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (toast.textContent = ""), answer.warnings ? 20000 : 5000);
}

/** Has each action's button open its dialog, and the menu close as menus do. */
export function offerActions() {
  const menu = () => /** @type {HTMLDetailsElement | null} */ (document.querySelector(".menu[open]"));
  const closeMenu = () => {
    const open = menu();
    if (open?.contains(document.activeElement)) open.querySelector("summary")?.focus();
    open?.removeAttribute("open");
  };
  document.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const button = /** @type {HTMLElement | null} */ (target.closest("[data-dialog]"));
    if (button || !menu()?.contains(target)) closeMenu();
    if (button) confirm(button);
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenu());
}
