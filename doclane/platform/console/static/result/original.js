// The pane with the source's own pages, or with the reason that there are none.

import { ApiError } from "../api.js";
import { fill, h } from "../dom.js";
import { originalButton } from "../download.js";
import { waiting } from "../feedback.js";
import { extensionOf, gainsBoxes, isDrawn, isOffice } from "../formats.js";
import { t } from "../i18n.js";
import { withAsset } from "./document.js";
import { pageTools } from "./page-tools.js";
import { hasShape, Pages, previewTrouble } from "./pages.js";
import { Previews } from "./previews.js";

const LAID_OUT_PDF = "document.pdf";

export class Original {
  node = h("section.pane", { "aria-label": t("pages") });
  #pages = null;
  #selection = null;

  /** `converted` is the job's `document.json`, if it has one. */
  constructor(view, converted, doubts) {
    const { job } = view;
    Object.assign(this, { view, converted, doubts });
    this.format = converted?.source.format ?? extensionOf(job.source);
    this.isLaidOut = LAID_OUT_PDF in job.outputs;
    this.previews = new Previews(view, this.isLaidOut ? job.outputs[LAID_OUT_PDF] : job.source);
  }

  /** Whether the format has pages at all. */
  get exists() {
    const hasShapes = this.converted?.pages.some(hasShape);
    return Boolean(this.isLaidOut || isDrawn(this.format) || isOffice(this.format) || hasShapes);
  }

  follow(selection) {
    this.#selection = selection;
    if (selection) this.#pages?.follow(selection);
  }

  goTo(number) {
    this.#pages?.goTo(number);
  }

  async draw() {
    fill(this.node, waiting(t("drawingPages")));
    try {
      const { pages, note } = await this.#found();
      this.#pages = pages;
      pages?.mark(this.doubts);
      fill(this.node, pages && pageTools(pages), note, pages?.framed);
      this.follow(this.#selection);
    } catch (error) {
      const trouble = previewTrouble(error, this.previews, () => this.draw());
      fill(this.node, trouble, error.code === "engine_unavailable" && this.#offer(null));
    }
  }

  async #found() {
    const { converted, format, previews, isLaidOut } = this;
    const shaped = converted?.pages.filter(hasShape) ?? [];
    const sha256 = isLaidOut ? null : converted?.source.sha256;
    const needsOffice = isOffice(format) && !isLaidOut;
    if (needsOffice && !this.view.engines.libreoffice) return this.#withoutOffice();
    if (converted && !needsOffice) {
      if (!isLaidOut && !isDrawn(format)) return this.#sketch(shaped);
      if (shaped.length) return { pages: new Pages(shaped, previews, { sha256 }) };
    }
    const listing = await previews.listing();
    if (sha256 && listing.sha256 !== sha256) throw new ApiError({ code: "source_changed" });
    const listed = listing.pages.filter(hasShape);
    if (!listing.isDrawn) return needsOffice ? this.#withoutOffice() : this.#sketch(listed);
    // A slide's boxes are in the conversion's own measures. Only a drawing gives a sheet a shape.
    const own = (converted?.pages ?? []).filter((page) => !page.part);
    const chosen = own.flatMap((page) =>
      hasShape(page) ? page : listed.filter(({ number }) => number === page.number),
    );
    const lacksBoxes = needsOffice && gainsBoxes(format, this.view.job.operation);
    const note = lacksBoxes && h("p.remark", t("notPaginated"));
    return { pages: new Pages(chosen.length ? chosen : listed, previews, { sha256 }), note };
  }

  #withoutOffice() {
    return { note: this.#offer(t("needsLibreOffice")) };
  }

  /** Blank pages whose boxes hold their text and pictures. */
  #sketch(shapes) {
    if (!shapes.length) return { note: this.#offer(t("noPages")) };
    const pictureOf = ({ metadata }, show) => withAsset(metadata?.asset, this.view, show);
    return { pages: new Pages(shapes, null, { pictureOf }), note: this.#offer(t("sketched")) };
  }

  #offer(reason) {
    const trouble = h("div");
    return h("div.remark", h("p", reason), originalButton(this.view.job, trouble), trouble);
  }
}
