// The filters of a list of jobs.

import { h } from "../dom.js";
import { errorCodes, named, t } from "../i18n.js";

const STATES = ["", "pending", "running", "succeeded", "failed", "canceled"];
const HOURS = { hour: 1, day: 24, week: 24 * 7 };

export const noFilters = () => ({ state: "", operation: "", error: "", since: "", metadata: "" });

/** The parameters of `GET /v1/jobs`. */
export function queryOf({ since, metadata, ...plain }) {
  const query = { ...plain };
  if (since) query.since = new Date(Date.now() - HOURS[since] * 3600e3).toISOString();
  const [, key, value] = /^([^=]+)=(.*)$/.exec(metadata) ?? [];
  if (key) query[`metadata.${key.trim()}`] = value.trim();
  return query;
}

/** The controls write into `chosen`. */
export function filterBar(chosen, operations, onChange) {
  const choosing = (name) => (event) => {
    if (!event.target.reportValidity()) return;
    chosen[name] = event.target.value;
    onChange();
  };

  function state(value) {
    const checked = value === chosen.state;
    const onchange = choosing("state");
    const input = h("input.unseen", { type: "radio", name: "state", value, checked, onchange });
    return h("label", input, value ? named("state", value) : t("all"));
  }

  function select(name, values) {
    const option = (value) =>
      h("option", { value, selected: value === chosen[name] }, named(name, value));
    const attributes = { "aria-label": t(`filter.${name}`), onchange: choosing(name) };
    const any = h("option", { value: "" }, t(`any.${name}`));
    return h("select", attributes, any, values.map(option));
  }

  return h(
    "div.filters",
    h("div.filter", { role: "radiogroup", "aria-label": t("state") }, STATES.map(state)),
    select("operation", operations),
    select("error", errorCodes()),
    select("since", Object.keys(HOURS)),
    h("input", {
      type: "search",
      value: chosen.metadata,
      pattern: "[^=]+=.*",
      placeholder: t("filter.metadata"),
      title: t("filter.metadata"),
      onchange: choosing("metadata"),
    }),
  );
}
