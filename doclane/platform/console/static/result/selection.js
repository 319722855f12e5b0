// One selected item, shown on every side: among the pages and in a list.

import { lazyList } from "./lazy.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** The page that a box, or a row of a table, is on. */
export const pageOf = (node) => Number(node.closest("[data-page]")?.dataset.page) || null;

/**
 * Items have a `type`, a `text` and `regions`. A side has a `node`, `nodesAt(index)`, and
 * `nodeOn(page, nodes)` for the part of an item that lies on one page.
 */
export class Selection {
  index = -1;

  constructor(items) {
    this.items = items;
    this.sides = new Set();
  }

  /** Mark a node as standing for an item. */
  tag(node, index) {
    node.dataset.item = index;
    node.tabIndex = -1;
    if (index === this.index) node.setAttribute("aria-current", "true");
    return node;
  }

  select(index, from = null, page = null) {
    this.index = index;
    for (const side of this.sides) {
      side.node.dispatchEvent(new Event("needed", { bubbles: true })); // its tab may be closed
      for (const node of side.node.querySelectorAll("[aria-current]"))
        node.removeAttribute("aria-current");
      const nodes = side.nodesAt(index);
      for (const node of nodes) node.setAttribute("aria-current", "true");
      if (side === from || !nodes.length) continue;
      reveal((page && side.nodeOn(page, nodes)) || nodes[0], side.node);
    }
  }
}

/** Let clicks and arrow keys on a side move the selection that `current()` gives. */
export function listen(side, current) {
  side.node.addEventListener("click", ({ target }) => {
    const [node, page] = [target.closest("[data-item]"), pageOf(target)];
    if (!node || (!page && target.closest(".pager"))) return;
    current().select(Number(node.dataset.item), side, page);
  });
  side.node.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (!step || event.target.matches("input") || event.altKey || event.shiftKey) return;
    const selection = current();
    let index = selection.index + step;
    while (selection.items[index] && !side.nodesAt(index).length) index += step;
    if (!selection.items[index]) return;
    event.preventDefault();
    selection.select(index);
    side.nodesAt(index)[0].focus({ preventScroll: true });
  });
}

/** A list whose items are linked to their boxes. This is what a tab's panel is made of. */
export function linkedList(items, draw, options) {
  const selection = new Selection(items);
  const list = lazyList(items, (item, index) => selection.tag(draw(item), index), options);
  const side = {
    node: list.node,
    nodesAt: (index) => [list.nodeAt(index)],
    nodeOn: (page, [node]) => node.querySelector(".grid")?.turnToPage(page),
  };
  selection.sides.add(side);
  listen(side, () => selection);
  return { node: list.node, selection };
}

/** Scrolls the one side only: `scrollIntoView` would move the whole page on a phone. */
function reveal(node, scroller) {
  const [box, frame] = [node.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (box.left >= frame.right || box.right <= frame.left)
    scroller.scrollLeft += box.left - frame.left;
  if (box.top >= frame.top && box.bottom <= frame.bottom) return;
  scroller.scrollTop += box.top - frame.top - Math.max((frame.height - box.height) / 3, 8);
}
