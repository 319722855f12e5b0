// Warnings: which of them put a result in doubt, their place above it, and their panel.

import { button, h } from "../dom.js";
import { detail } from "../feedback.js";
import { known, named, t } from "../i18n.js";
import { entryHeading } from "./document.js";
import { entry } from "./knowledge.js";
import { linkedList } from "./selection.js";

// These lose nothing and doubt nothing. Any other does, also one from a newer service.
const REMARKS = [
  "control_points_ignored",
  "embedded_in_parts",
  "glossary_entry",
  "hidden_slide",
  "pages_ignored",
  "paginate_ignored",
  "scanned_page",
  "signature_void",
  "small_type",
  "styles_guessed",
  "text_continued",
  "unknown_crs",
];
const MOST_PAGE_LINKS = 8;

export const doubtsOf = (warnings) => warnings.filter(({ code }) => !REMARKS.includes(code));

const adviceFor = (code) => known(`advice.warning.${code}`);

/** One line for each code. `goTo(page)` is null where there are no pages to go to. */
export function doubtsBanner(doubts, goTo) {
  function line(code) {
    const alike = doubts.filter((doubt) => doubt.code === code);
    const pages = [...new Set(alike.map(({ page }) => page).filter(Boolean))].sort((a, b) => a - b);
    const link = (number) => {
      const label = t("pageNumber", { number });
      return goTo ? button(label, () => goTo(number)) : h("small", label);
    };
    const more = pages.length - MOST_PAGE_LINKS;
    return h(
      "li",
      h("strong", named("warning", code)),
      h("span", adviceFor(code) ?? alike[0].message),
      pages.slice(0, MOST_PAGE_LINKS).map(link),
      more > 0 && h("small", t("morePages", { count: more })),
    );
  }

  const codes = [...new Set(doubts.map(({ code }) => code))];
  return codes.length > 0 && h("ul.doubts", { "aria-label": t("doubts") }, codes.map(line));
}

export function warningsPanel(warnings) {
  const items = warnings.map((warning) => ({ ...warning, regions: [{ page: warning.page }] }));
  const draw = ({ code, message, page }) =>
    entry(
      entryHeading(named("warning", code), [page && t("pageNumber", { number: page }), code]),
      h("p", adviceFor(code)),
      detail(message),
    );
  return linkedList(items, draw, { before: !warnings.length && h("p.empty", t("noWarnings")) });
}
