// @ts-check

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/**
 * Updates the children of live to match those of wanted. It reuses existing nodes, matched by data-key or else by position,
 * so that focus, scroll positions, the selection and open details elements survive a new frame.
 * @param {Node} live
 * @param {Node} wanted
 */
export function morph(live, wanted) {
  const keyed = new Map([...live.childNodes].filter(keyOf).map((node) => [keyOf(node), node]));
  const children = [...wanted.childNodes];
  const wantedKeys = new Set(children.map(keyOf));
  let next = live.firstChild;
  for (const child of children) {
    // Moving a node makes it lose the focus, so remove the obsolete nodes in front of it instead.
    const match = keyed.get(keyOf(child));
    while (next && next !== match && (keyOf(next) ? !wantedKeys.has(keyOf(next)) : match)) {
      const leaving = next;
      next = next.nextSibling;
      leaving.remove();
    }
    keyed.delete(keyOf(child));
    const old = keyOf(child) ? match : next && !keyOf(next) ? next : undefined;
    if (!old || old.nodeName !== child.nodeName) {
      live.insertBefore(child, next);
      continue;
    }
    if (old === next) next = old.nextSibling;
    else live.insertBefore(old, next);
    update(old, child);
  }
  while (next) {
    const leaving = next;
    next = next.nextSibling;
    leaving.remove();
  }
}

/** @param {Node} live @param {Node} wanted */
function update(live, wanted) {
  if (!(live instanceof Element && wanted instanceof Element)) {
    if (live.nodeValue !== wanted.nodeValue) live.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of new Set([...live.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    // The user decides whether a details element is open.
    if (name === "open" || live.getAttribute(name) === value) continue;
    if (value === null) live.removeAttribute(name);
    else live.setAttribute(name, value);
  }
  if (live instanceof HTMLTemplateElement && wanted instanceof HTMLTemplateElement) {
    live.content.replaceChildren(wanted.content);
  } else if (live instanceof HTMLSelectElement && wanted instanceof HTMLSelectElement) {
    // Once the user has picked an option, the browser ignores the selected attribute.
    const value = wanted.value;
    morph(live, wanted);
    if (live.value !== value) live.value = value;
  } else {
    morph(live, wanted);
  }
}
