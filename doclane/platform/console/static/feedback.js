// How waiting and failure are shown, wherever they happen.

import { button, fill, h } from "./dom.js";
import { known, language, t } from "./i18n.js";

/** For an ApiError or a job's `error`. Leaving a view aborts its requests, which is no failure. */
export function failure(error, retry) {
  if (error.name === "AbortError") return null;
  const code = typeof error.code === "string" ? error.code : null;
  return h(
    "div.failure",
    { role: "alert", "data-code": code },
    h("strong", known(`error.${code}`) ?? t("error.other")),
    code && h("code", code),
    error.file && h("p", error.file),
    h("p", known(`advice.error.${code}`)),
    detail(error.message),
    retry && button(t("tryAgain"), retry),
  );
}

/** For a request that is repeated: the same failure is not announced again, but another is. */
export function showFailure(node, error) {
  if (!node.firstChild || node.firstChild.dataset.code !== error.code) fill(node, failure(error));
}

/** The service's own words, which are English, and so are folded away in another language. */
export function detail(message) {
  if (!message) return null;
  const words = h("p.detail", { lang: "en" }, message);
  return language === "en" ? words : h("details.detail", h("summary", t("detail")), words);
}

export function passwordForm(label, onPassword) {
  const input = h("input", { type: "password", required: true, autocomplete: "new-password" });

  function onsubmit(event) {
    event.preventDefault();
    onPassword(input.value);
  }

  return h("form.unlock", { onsubmit }, h("label", label, input), h("button", t("continue")));
}

/** Without a total, the bar only shows that something is going on. */
export function progressBar(label, done, total) {
  return h("progress", { "aria-label": label, ...(total ? { value: done, max: total } : {}) });
}

export function waiting(label = t("loading")) {
  return h("p.empty", { role: "status" }, label);
}

/** Fill the node with what `load` resolves to, or with its failure and a way to try again. */
export async function fillWhenLoaded(node, load) {
  fill(node, waiting());
  try {
    fill(node, await load());
  } catch (error) {
    fill(
      node,
      failure(error, () => fillWhenLoaded(node, load)),
    );
  }
}
