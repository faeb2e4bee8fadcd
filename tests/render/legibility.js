// What a reader would find wrong with the page in a frame: text that is too small, too faint, or cut off.

const SMALLEST = 11;
const LEAST_CONTRAST = 4.5;

/** The red, green and blue that an element's background comes to, over those of its ancestors. */
function backdrop(element) {
  return element ? blend(style(element).backgroundColor, backdrop(element.parentElement)) : [255, 255, 255];
}

function blend(colour, under, opacity = 1) {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number);
  return [red, green, blue].map((part, at) => under[at] + (part - under[at]) * alpha * opacity);
}

function luminance(parts) {
  const [red, green, blue] = parts.map((part) => (part <= 10 ? part / 3295 : ((part / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function style(element, pseudo) {
  return element.ownerDocument.defaultView.getComputedStyle(element, pseudo);
}

function* textFaults(element, text, pseudo) {
  const { fontSize, color } = style(element, pseudo);
  let opacity = 1;
  for (let each = element; each; each = each.parentElement) opacity *= style(each).opacity;
  const under = backdrop(element);
  const [dark, light] = [under, blend(color, under, opacity)].map(luminance).sort((a, b) => a - b);
  if (parseFloat(fontSize) < SMALLEST) yield `small: ${text}`;
  if ((light + 0.05) / (dark + 0.05) < LEAST_CONTRAST) yield `faint: ${text}`;
}

/** An image's text can't be reached, so a copy of the drawing is laid out here at the size that the image has there. */
function* figureFaults(image) {
  const bytes = Uint8Array.from(atob(image.currentSrc.split(",")[1]), (each) => each.charCodeAt(0));
  const drawing = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml").documentElement;
  drawing.setAttribute("width", image.width);
  drawing.setAttribute("height", image.height);
  const frame = document.body.appendChild(drawing).getBoundingClientRect();
  for (const text of drawing.querySelectorAll("text")) {
    const { a, b } = text.getScreenCTM(), box = text.getBoundingClientRect();
    if (parseFloat(style(text).fontSize) * Math.hypot(a, b) < SMALLEST) yield `small in a figure: ${text.textContent}`;
    const overhang = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
    if (overhang > 1) yield `cut off in a figure: ${text.textContent}`;
  }
  drawing.remove();
}

function* faults(page) {
  for (const element of [page.documentElement, ...page.querySelectorAll("body *")]) {
    if (!element.checkVisibility()) continue;
    const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data).join("");
    if (own.trim()) yield* textFaults(element, own);
    if (style(element, "::before").content !== "none") yield* textFaults(element, element.textContent, "::before");
    if (element.clientWidth && element.scrollWidth > element.clientWidth + 1 && element.matches("html, .table, figure, td, pre"))
      yield `cut off: ${element.querySelector(":scope > picture img")?.alt ?? element.innerText.slice(0, 80)}`;
  }
  for (const image of page.images) yield* figureFaults(image);
}

function legibility(frame) {
  const page = frame.contentDocument;
  return {
    faults: [...new Set(faults(page))],
    isDark: luminance(backdrop(page.body)) < 0.1,
    turnedDark: [...page.images].map((image) => style(image).filter !== "none"),
    bars: [...page.querySelectorAll(".bar span")].map((bar) => [
      parseFloat(bar.style.width) / 100,
      bar.getBoundingClientRect().width / bar.parentElement.getBoundingClientRect().width,
    ]),
  };
}
