// Text from the server or from other players goes into the page only as textContent, so that it
// can never be read as HTML.

export function find<T extends Element>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

export function setText(selector: string, text: string): void {
  find(selector, HTMLElement).textContent = text;
}

export function element(tag: string, text = ""): HTMLElement {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}
