import { isolatePlaceholders } from "./placeholders.js";

export const getElement = (id) => document.getElementById(id);

/** Strings in `children` become text nodes, never markup. */
export function createElement(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Return an element for a user's `text`, which has its own direction. */
export const createText = (text, className = "") =>
  createElement("bdi", className, ...isolatePlaceholders(text));

/** A click on `button` calls `action`, and leaves the caret where it is. */
export function bindButton(button, action) {
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => action());
  return button;
}

export const createButton = (label, action, className = "") =>
  bindButton(createElement("button", className, label), action);

const COUNT_FORMAT = new Intl.NumberFormat("en");

/** Return `count` with digit grouping and, if `singular` is given, the fitting noun. */
export const formatCount = (count, singular = "", plural = `${singular}s`) =>
  COUNT_FORMAT.format(count) + (singular && ` ${count === 1 ? singular : plural}`);

export function formatDuration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * Assign those `properties` of `node` that differ. After any write to the DOM, Chromium repaints every
 * highlight, and a screen reader repeats a status text.
 */
export function setProperties(node, properties) {
  for (const [name, value] of Object.entries(properties)) if (node[name] !== value) node[name] = value;
}

export const setText = (node, text) => setProperties(node, { textContent: text });

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
