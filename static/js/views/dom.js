// Views describe elements with `h`; `mount` changes only what differs. Strings always become text nodes.

import { effect } from "../core/store.js";

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Node, Tag>} */
const drawn = new WeakMap();
/** @type {(() => void)[]} */
let afterwards = [];

/** @param {Child} child @returns {(Tag | string | null)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return [typeof child === "number" ? String(child) : typeof child === "boolean" ? null : child || null];
}

/**
 * Beside attributes and `on…` handlers, props may hold `math` (MathML from the server), `key` (a new one
 * makes a new element) and `after` (called with the element once it is in place).
 * @param {string} selector a tag, then any `.classes`
 * @param {Record<string, any> | null} [props] @param {Child[]} children @returns {Tag}
 */
export function h(selector, props, ...children) {
  const [name, ...classes] = selector.split(".");
  const all = [...classes, props?.class].filter(Boolean).join(" ");
  return { name, props: { ...props, class: all || null }, children: flatten(children) };
}

/** One listener serves every handler, so that a new one replaces the old. @this {Element} @param {Event} event */
function dispatch(event) {
  drawn.get(this)?.props[`on${event.type}`]?.(event);
}

/** Text that is selected to be typed over stays so, if its value changes meanwhile. @param {HTMLInputElement} element @param {string} value */
function setValue(element, value) {
  if (element.value === value) return;
  const selected = element.selectionStart === 0 && element.selectionEnd === element.value.length;
  element.value = value;
  if (selected && element === document.activeElement) element.select();
}

/** @param {any} element @param {string} name @param {any} value @param {any} old */
function setProp(element, name, value, old) {
  if (name === "value") setValue(element, String(value));
  else if (name === "checked") element.checked = value;
  else if (name.startsWith("on")) element.addEventListener(name.slice(2), dispatch);
  else if (name === "after") afterwards.push(() => value?.(element));
  else if (value === old || name === "key") return;
  else if (name === "math") element.innerHTML = value;
  else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

/** @param {Element} parent @param {Tag | string | null} wanted @param {ChildNode | undefined} node */
function nodeFor(parent, wanted, node) {
  if (wanted === null || typeof wanted === "string") {
    if (!(node instanceof Text)) return new Text(wanted ?? "");
    if (node.data !== (wanted ?? "")) node.data = wanted ?? "";
    return node;
  }
  const old = node && drawn.get(node);
  const same =
    old?.name === wanted.name && old.props.key === wanted.props.key && "math" in old.props === "math" in wanted.props;
  const inSvg = wanted.name === "svg" || parent.namespaceURI === SVG;
  const create = () => (inSvg ? document.createElementNS(SVG, wanted.name) : document.createElement(wanted.name));
  const element = same ? /** @type {Element} */ (node) : create();
  if (!("math" in wanted.props)) patch(element, wanted.children);
  const before = same ? old.props : {};
  for (const name in { ...before, ...wanted.props }) setProp(element, name, wanted.props[name], before[name]);
  drawn.set(element, wanted);
  return element;
}

/** @param {Element} parent @param {(Tag | string | null)[]} children */
function patch(parent, children) {
  // In a list of keyed elements, one that has gone is taken out, so that those after it stay as they are.
  const keys = children.map((child) => (typeof child === "string" ? undefined : child?.props.key));
  if (!keys.includes(undefined)) {
    for (const node of [...parent.childNodes]) if (!keys.includes(drawn.get(node)?.props.key)) node.remove();
  }
  const nodes = [...parent.childNodes];
  children.forEach((wanted, i) => {
    const node = nodeFor(parent, wanted, nodes[i]);
    if (!nodes[i]) parent.append(node);
    else if (node !== nodes[i]) nodes[i].replaceWith(node);
  });
  nodes.slice(children.length).forEach((node) => {
    node.remove();
  });
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id @param {() => Child} view */
export function mount(id, view) {
  effect(() => {
    afterwards = [];
    patch(byId(id), flatten(view()));
    afterwards.forEach((callback) => {
      callback();
    });
  });
}
