// @ts-check

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/**
 * Gives a node the children of another, and keeps those that are still the same, so that
 * focus, scrolling, selection and what the user has unfolded all survive a new frame.
 * @param {Node} live
 * @param {Node} wanted
 */
export function morph(live, wanted) {
  const keyed = new Map([...live.childNodes].filter(keyOf).map((node) => [keyOf(node), node]));
  const children = [...wanted.childNodes];
  const staying = new Set(children.map(keyOf));
  let next = live.firstChild;
  for (const child of children) {
    // Moving a node takes its focus, so what is in its way goes first.
    const match = keyed.get(keyOf(child));
    while (next && next !== match && (keyOf(next) ? !staying.has(keyOf(next)) : match)) {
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
    if (name === "open" || live.getAttribute(name) === value) continue;
    if (value === null) live.removeAttribute(name);
    else live.setAttribute(name, value);
  }
  if (live instanceof HTMLTemplateElement && wanted instanceof HTMLTemplateElement) live.content.replaceChildren(wanted.content);
  else morph(live, wanted);
}
