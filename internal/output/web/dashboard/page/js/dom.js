// Makes and updates elements. Text only ever becomes text nodes.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

/**
 * Leaves text that has not changed alone, so that it stays selected and is not read out again.
 * @param {Element} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns a function that gives parent one child for each item. A child lasts
 * as long as its key does, and so keeps its focus and its tooltip.
 * @template T
 * @param {Element} parent
 * @param {(item: T, index: number) => unknown} keyOf
 * @param {(item: T, index: number) => [Element, (item: T, index: number) => void]} create returns a child and its update
 * @returns {(items: T[]) => void}
 */
export function list(parent, keyOf, create) {
  /** @type {Map<unknown, ReturnType<typeof create>>} */
  const children = new Map();
  return (items) => {
    const keys = new Set(items.map(keyOf));
    for (const [key, [child]] of children) {
      if (keys.has(key)) continue;
      child.remove();
      children.delete(key);
    }
    let next = parent.firstElementChild;
    items.forEach((item, index) => {
      const entry = children.get(keyOf(item, index)) ?? create(item, index);
      const [child, update] = entry;
      children.set(keyOf(item, index), entry);
      update(item, index);
      if (child === next) next = child.nextElementSibling;
      else parent.insertBefore(child, next);
    });
  };
}

/**
 * Puts an absolutely positioned element at fractions of its parent's width and height.
 * @param {HTMLElement} element
 * @param {number[]} fractions
 */
export function place(element, [across, down]) {
  element.style.left = `${100 * across}%`;
  element.style.top = `${100 * down}%`;
}
