// @ts-check
// Opens the confirmation dialog of an action, and sends the action to the JSON API.
//
// A button with data-dialog="NAME" opens the template with data-name="NAME" in its own section, or else in #dialogs. That
// template's data-action is the API route, its data-state binds the action to what it shows, and its data-confirm is the label
// of the submit button. The button's other data- attributes fill the form fields of the same name.

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
let toastTimer = 0;

/** @typedef {{data?: Record<string, string>} & Record<string, unknown>} BodyPart */

/**
 * Converts a form field to its part of the request body. The field's data-as attribute selects the function.
 * @type {Record<string, (field: HTMLInputElement) => BodyPart>}
 */
const readers = {
  text: (field) => ({ [field.name]: field.value.trim() }),
  number: (field) => ({ [field.name]: Number(field.value) }),
  numbers: (field) => ({ [field.name]: [Number(field.value)] }),
  checked: (field) => ({ [field.name]: field.checked }),
  words: (field) => ({ [field.name]: field.value.split(/[\s,]+/).filter(Boolean) }),
  target: (field) => (field.value ? { to: field.value } : { full: true }),
  json: (field) => ({ [field.name]: JSON.parse(field.value) }),
  skip: () => ({}),
  pin(field) {
    const release = Number(field.value);
    const weight = Number(new FormData(field.form ?? undefined).get("weight"));
    return { pins: [{ release, weight }] };
  },
  datum: (field) => (field.value.trim() ? { data: { [field.name.slice("data.".length)]: field.value.trim() } } : {}),
  pairs(field) {
    const pairs = field.value.split("\n").filter((line) => line.trim()).map((line) => {
      const [, key, value] = line.trim().match(/^([^=]+?)\s*=\s*(.+)$/) ?? [];
      if (!key) throw new Error("Write each line of the data as KEY=VALUE.");
      return [key, value];
    });
    return { data: Object.fromEntries(pairs) };
  },
};

/**
 * Returns the request body for the fields of a form. Several fields may contribute to its data.
 * @param {HTMLInputElement[]} fields
 * @returns {BodyPart}
 */
function bodyOf(fields) {
  const parts = fields.map((field) => readers[field.dataset.as ?? "text"](field));
  const data = parts.flatMap((part) => Object.entries(part.data ?? {}));
  return { ...Object.assign({}, ...parts), data: data.length ? Object.fromEntries(data) : undefined };
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {string} text */
const toSentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

/**
 * Opens the dialog of a button. The release and its state are read now, so a later frame cannot change what the action applies to.
 * @param {HTMLElement} button
 */
function openDialog(button) {
  const dialogs = /** @type {HTMLElement} */ (document.getElementById("dialogs"));
  const selector = `template[data-name="${button.dataset.dialog}"]`;
  const template = /** @type {HTMLTemplateElement} */ (button.closest("section")?.querySelector(selector) ?? dialogs.querySelector(selector));
  const url = `${dialogs.dataset.api}/${template.dataset.action}`;
  const binding = { release: Number(dialogs.dataset.release), uid: dialogs.dataset.uid, state: template.dataset.state };

  const form = createElement("form", {});
  form.append(template.content.cloneNode(true));
  form.querySelector("h2")?.setAttribute("id", "dialog-title");
  const fields = [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))];
  for (const field of fields) field.value = button.dataset[field.name] ?? field.value;
  const error = createElement("p", { className: "error", role: "alert" });
  const className = "danger" in template.dataset ? "danger" : "primary";
  const submit = createElement("button", { className, textContent: template.dataset.confirm, type: "submit" });
  const buttons = createElement("div", { className: "buttons" });
  buttons.append(createElement("button", { type: "button", textContent: "Cancel", onclick: () => dialog.close() }), submit);
  form.append(error, buttons);

  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await send(url, { ...binding, ...bodyOf(fields) });
      dialog.close();
      // The next frame may remove the button that had the focus.
      document.getElementById("main")?.focus({ preventScroll: true });
    } catch (failure) {
      // fetch throws a TypeError if the request gets no response.
      error.textContent = failure instanceof TypeError
        ? "sluice ui did not answer. Check whether the action took effect before you try again."
        : /** @type {Error} */ (failure).message;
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
  const result = await response.json();
  if (!response.ok) throw new Error(`${toSentence(result.error ?? "")} ${result.next ?? ""}`.replaceAll("`", ""));
  toast.textContent = [`Done: ${result.message}`, ...(result.warnings ?? [])].map(toSentence).join(" ").replaceAll("`", "");
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (toast.textContent = ""), result.warnings ? 20000 : 5000);
}

/** Makes each action button open its dialog. Closes the Actions menu on Escape, or on a click outside it. */
export function setUpActions() {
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
    if (button) openDialog(button);
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenu());
}
