// Formulas. Each is shown as its LaTeX until the service has typeset it, or if it cannot.

import { call } from "../api.js";
import { h } from "../dom.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const MOST_FORMULAS = 100; // in one request
const MOST_CHARACTERS = 8000; // likewise

const waiting = [];

export function formula(latex, display = "inline") {
  const node = h("code.math", latex);
  if (latex.length <= MOST_CHARACTERS && waiting.push({ latex, display, node }) === 1) {
    setTimeout(typesetWaiting);
  }
  return node;
}

function typesetWaiting() {
  while (waiting.length) {
    let size = 0;
    const over = waiting.findIndex(
      ({ latex }, index) => (size += latex.length) > MOST_CHARACTERS || index === MOST_FORMULAS,
    );
    typeset(waiting.splice(0, over < 0 ? waiting.length : over));
  }
}

async function typeset(some) {
  const json = { formulas: some.map(({ latex }) => latex) };
  const trees = await call("POST", "../console/formulas", { json }).catch(() => []);
  trees.forEach((tree, index) => {
    if (!tree) return;
    const { latex, display, node } = some[index];
    const math = built(tree);
    math.setAttribute("display", display);
    node.replaceWith(h("span.typeset", { title: latex }, math));
  });
}

function built([tag, attributes, text, children]) {
  const node = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(text, ...children.map(built));
  return node;
}
