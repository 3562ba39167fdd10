// Builds elements. Strings only ever become text nodes or attribute values, so clients' text cannot become markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out those that are absent.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {string} selector
 * @param {new () => E} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) {
    throw new Error(`The page has no ${type.name} at ${selector}.`);
  }
  return element;
}

/**
 * Like `fill`, but keeps every node that has not changed, so that a poll does not take away a visitor's selection.
 * @param {Node} parent
 * @param {Node[]} children
 */
export function update(parent, ...children) {
  for (const surplus of [...parent.childNodes].slice(children.length)) {
    surplus.remove();
  }
  children.forEach((child, index) => {
    const present = parent.childNodes[index];
    if (!present) {
      parent.appendChild(child);
    } else if (present.cloneNode().isEqualNode(child.cloneNode())) {
      update(present, ...child.childNodes);
    } else {
      present.replaceWith(child);
    }
  });
}
