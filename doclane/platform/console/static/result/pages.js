// The pages, each with the boxes of a selection's items.

import { ApiError } from "../api.js";
import { fill, h } from "../dom.js";
import { failure, passwordForm } from "../feedback.js";
import { named, t } from "../i18n.js";
import { watchNearness } from "./lazy.js";
import { listen, pageOf, Selection } from "./selection.js";

const MOST_BOXES = 3000; // on one page; a drawing can have far more
const SETTLE_MILLISECONDS = 120; // a page that is only scrolled past is not asked for
const SHEET_PIXELS = 2; // for a point, at most: a sheet of one cell is not blown up
const BOX_TEXT_LENGTH = 400;

export const hasShape = (page) => page.width > 0 && page.height > 0;

export class Pages {
  #sheets = new Map(); // by page number
  #regions = new Map(); // likewise: [item index, bbox]
  #near = new Set();
  #selection = new Selection([]);
  #regionsOf = null;
  #trouble = h("div");

  /** Without `previews`, pages are blank, and a box holds its text or `pictureOf(item)`. */
  constructor(pages, previews, { sha256, pictureOf, regionsOf = (item) => item.regions } = {}) {
    Object.assign(this, { previews, sha256, pictureOf });
    [this.first, this.last] = [pages[0]?.number, pages.at(-1)?.number];
    this.#regionsOf = regionsOf;
    for (const page of pages) this.#sheets.set(page.number, sheetOf(page));
    const column = h(
      "div.sheets",
      [...this.#sheets.values()].map((sheet) => sheet.node),
    );
    this.node = h(
      "div.scroller.pages",
      { tabindex: 0, role: "group", "aria-label": t("pages") },
      column,
    );
    this.framed = h("div.paged", this.#trouble, this.node);
    listen(this, () => this.#selection);
    watchNearness(this.node, column.children, (node, isNear) => {
      this.#setNear(this.#sheets.get(Number(node.dataset.page)), isNear);
    });
  }

  /** Show the boxes of another selection. */
  follow(selection) {
    if (selection === this.#selection) return;
    this.#selection.sides.delete(this);
    this.#selection = selection;
    selection.sides.add(this);
    this.#regions.clear();
    selection.items.forEach((item, index) => {
      for (const { page, bbox } of this.#regionsOf(item)) {
        if (!this.#regions.has(page)) this.#regions.set(page, []);
        if (bbox) this.#regions.get(page).push([index, bbox]);
      }
    });
    for (const sheet of this.#sheets.values()) {
      fill(sheet.boxes);
      sheet.paper.removeAttribute("aria-current");
    }
    for (const sheet of this.#near) this.#drawBoxes(sheet);
  }

  /** An item that has a page but no box, such as a warning, is the whole page. */
  nodesAt(index) {
    return this.#regionsOf(this.#selection.items[index]).flatMap(({ page, bbox }) => {
      const sheet = this.#sheets.get(page);
      if (!sheet || !bbox) return sheet?.paper ?? [];
      if (!sheet.boxes.firstChild) this.#drawBoxes(sheet);
      const boxes = [...sheet.boxes.querySelectorAll(`[data-item="${index}"]`)];
      return boxes.length ? boxes : sheet.boxes.appendChild(this.#box(sheet, index, bbox));
    });
  }

  /** Of an item's nodes, the one on this page. */
  nodeOn(page, nodes) {
    return nodes.find((node) => pageOf(node) === page);
  }

  /** Mark the pages that these warnings name. */
  mark(warnings) {
    for (const { page, code } of warnings) {
      if (this.#sheets.has(page)) flag(this.#sheets.get(page), named("warning", code));
    }
  }

  /** Go to this page, or to the first after it that is shown. */
  goTo(number) {
    const sheets = [...this.#sheets.values()];
    const sheet = sheets.find(({ page }) => page.number >= number) ?? sheets.at(-1);
    this.node.scrollTop = sheet.node.offsetTop;
  }

  /** The number of the page at the top of the view, or of the last once the end is reached. */
  get current() {
    const { scrollTop, clientHeight, scrollHeight } = this.node;
    if (scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1) return this.last;
    const sheets = [...this.#sheets.values()];
    const line = scrollTop + Math.min(clientHeight, sheets[0].node.offsetHeight) / 3;
    return (sheets.findLast(({ node }) => node.offsetTop <= line) ?? sheets[0]).page.number;
  }

  #setNear(sheet, isNear) {
    if (isNear) {
      this.#near.add(sheet);
      if (!sheet.boxes.firstChild) this.#drawBoxes(sheet);
      if (this.previews) setTimeout(() => this.#drawPicture(sheet), SETTLE_MILLISECONDS);
    } else if (this.#near.delete(sheet)) {
      fill(sheet.picture);
      if (!sheet.boxes.querySelector("[aria-current]")) fill(sheet.boxes);
    }
  }

  async #drawPicture(sheet) {
    if (!this.#near.has(sheet) || sheet.picture.firstChild || this.#trouble.firstChild) return;
    const { number } = sheet.page;
    sheet.paper.setAttribute("aria-busy", "true");
    try {
      if (this.sha256 && (await this.previews.listing(number)).sha256 !== this.sha256) {
        throw new ApiError({ code: "source_changed" });
      }
      const src = await this.previews.picture(number);
      if (!src) sheet.paper.classList.add("blank");
      else if (this.#near.has(sheet))
        fill(sheet.picture, h("img", { src, alt: t("pageNumber", { number }) }));
      if (await this.previews.isPartial(number)) flag(sheet, t("warning.partly_drawn"));
    } catch (error) {
      fill(
        this.#trouble,
        previewTrouble(error, this.previews, () => this.#drawPicturesAgain()),
      );
    }
    sheet.paper.removeAttribute("aria-busy");
  }

  #drawPicturesAgain() {
    fill(this.#trouble);
    for (const sheet of this.#near) this.#drawPicture(sheet);
  }

  #drawBoxes(sheet) {
    const area = ([, [left, top, right, bottom]]) => (right - left) * (bottom - top);
    const regions = (this.#regions.get(sheet.page.number) ?? []).slice(0, MOST_BOXES);
    regions.sort((a, b) => area(b) - area(a)); // so that a box within another can be clicked
    if (!this.previews) sheet.paper.classList.add("blank");
    fill(
      sheet.boxes,
      regions.map(([index, bbox]) => this.#box(sheet, index, bbox)),
    );
  }

  #box({ page }, index, [left, top, right, bottom]) {
    const item = this.#selection.items[index];
    const { type, text } = item;
    const across = (length) => `${(100 * length) / page.width}%`;
    const down = (length) => `${(100 * length) / page.height}%`;
    const style = {
      left: across(left),
      top: down(top),
      width: across(right - left),
      height: down(bottom - top),
    };
    const box = h("div.box", {
      role: "button",
      "data-type": type,
      "data-label": named("type", type),
      style,
    });
    if (!this.previews) this.pictureOf?.(item, (src) => box.append(h("img", { src, alt: "" })));
    return this.#selection.tag(fill(box, h("span", text.slice(0, BOX_TEXT_LENGTH))), index);
  }
}

function sheetOf(page) {
  const [picture, boxes] = [h("div.picture"), h("div.boxes")];
  const style = { aspectRatio: `${page.width} / ${page.height}` };
  if (page.name && page.unit === "pt") style.maxWidth = `${page.width * SHEET_PIXELS}px`;
  const paper = h("div.paper", { tabindex: -1, style }, picture, boxes);
  const name = page.name ?? t("pageNumber", { number: page.part_page ?? page.number });
  const caption = h("small", page.part && `${page.part} · `, name);
  const flags = h("div.flags");
  return {
    page,
    picture,
    boxes,
    paper,
    flags,
    node: h("div", { "data-page": page.number }, flags, paper, caption),
  };
}

function flag({ flags }, label) {
  if ([...flags.children].some((node) => node.textContent === label)) return;
  flags.append(h("span.badge", { "data-state": "doubtful" }, label));
}

/** Why there are no pictures, or the question for the password that they need. */
export function previewTrouble(error, previews, retry) {
  if (error.code !== "password_required") return failure(error, retry);
  return passwordForm(t("unlock"), (password) => {
    previews.usePassword(password);
    retry();
  });
}
