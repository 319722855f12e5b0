// What the list and a job's own page both show of a job.

import { h } from "../dom.js";
import { progressBar } from "../feedback.js";
import { baseName } from "../formats.js";
import { named, t } from "../i18n.js";
import { doubtsOf } from "../result/warnings.js";
import { optionLabel } from "./options.js";

const LONGEST_VALUE = 60;

export const jobLink = (job) => `#/jobs/${encodeURIComponent(job.id)}`;
export const batchLink = (id) => `#/batches/${encodeURIComponent(id)}`;
export const fileName = (job) => baseName(job.source);

/** A result that may have lost something is never green. */
export function stateBadge({ state, warnings }) {
  const shown = state === "succeeded" && doubtsOf(warnings).length ? "doubtful" : state;
  return h("span.badge", { "data-state": shown }, named("state", shown));
}

export function factList(facts) {
  return h(
    "ul.facts",
    facts.filter(Boolean).map((fact) => h("li", fact)),
  );
}

/** The options that a job or a batch was given. */
export function optionFacts({ operation, options }) {
  const given = Object.entries(options).filter(([, value]) => value !== null);
  return given.map(([name, value]) => {
    const text = valueText(name, value);
    const short = text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
    const label = t("optionIs", { name: optionLabel(operation, name) ?? name, value: short });
    return h("span.option", { title: text }, label);
  });
}

function valueText(name, value) {
  if (typeof value === "boolean") return t(value ? "yes" : "no");
  if (name === "glossary") return baseName(value);
  if (name === "fields" && value.properties) return Object.keys(value.properties).join(", ");
  return typeof value === "string" ? named("choice", value) : JSON.stringify(value);
}

export function callbackBadge({ callback }) {
  if (!callback) return null;
  return [
    h("span.badge", { "data-state": callback.state }, named("callback", callback.state)),
    callback.attempts > 0 && h("small", t("callback.tries", { count: callback.attempts })),
  ];
}

export function attemptsOf({ attempts, run }) {
  return run > 1 ? t("attemptsInRun", { attempts, run }) : String(attempts);
}

export function jobProgress({ state, progress: { stage, done, total } }) {
  const counts = state === "running" && total > 0;
  const label = counts ? `${named("stage", stage)} ${done} / ${total}` : t(`waiting.${state}`);
  return [progressBar(label, done, counts ? total : 0), h("small", label)];
}

/** Draw a part of the page again, and keep the keyboard's place in it. */
export function keepingFocus(node, draw) {
  const controls = () => [...node.querySelectorAll("a, button")];
  const place = controls().indexOf(document.activeElement);
  draw();
  if (place >= 0) (controls()[place] ?? controls()[0])?.focus({ preventScroll: true });
}
