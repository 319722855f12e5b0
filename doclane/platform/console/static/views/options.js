// Fields for an operation's options, built from its JSON Schema.

import { h } from "../dom.js";
import { known, language, t } from "../i18n.js";

const EVERYDAY = ["pages", "ocr"];
const LANGUAGE_OPTIONS = ["to", "source_language"];
const EXAMPLES = {
  fields: '{"properties": {"seller": {"type": "string"}, "total": {"type": "number"}}}',
};
const SUGGESTED_LANGUAGES = "zh en zh-Hant ja ko de fr es pt it ru vi id".split(" ");

/**
 * The fields write into `values`, which holds only what differs from the default.
 * What the operation adds to the `shared` options is in plain sight, as is any that is set.
 */
export function optionFields(operation, { options: schema, inputs }, shared, values) {
  const names = Object.keys(schema.properties);
  const own = names.filter((name) => !(name in shared.properties));
  const inSight = names.filter((name) => EVERYDAY.includes(name) || name in values);
  const first = [...new Set([...own, ...inSight])];
  const rest = names.filter((name) => !first.includes(name));
  const isSwitch = (name) => schema.properties[name].type === "boolean";
  const fieldsOf = (some) =>
    some
      .sort((a, b) => isSwitch(a) - isSwitch(b))
      .map((name) => field(operation, name, schema, values, inputs.includes(name)));
  return { first: fieldsOf(first), rest: fieldsOf(rest) };
}

/** An operation may have words of its own for an option: `to` is a language, or a format. */
const wordsFor = (kind, operation, name) =>
  known(`${kind}.${operation}.${name}`) ?? known(`${kind}.${name}`);

export const optionLabel = (operation, name) => wordsFor("option", operation, name);

export function labelled(input, label, help) {
  input.setAttribute("aria-describedby", `${input.id}-help`);
  const parts = [h("label", { for: input.id }, label), input];
  const hint = h("small", { id: `${input.id}-help` }, help);
  return input.type === "checkbox"
    ? h("div.field.switch", parts.reverse(), hint)
    : h("div.field", parts, hint);
}

function field(operation, name, schema, values, isFile) {
  const property = schema.properties[name];
  const variant = property.anyOf?.find((choice) => choice.type !== "null") ?? property;
  const kind = variant.$ref ? schema.$defs[variant.$ref.split("/").pop()] : variant;
  const current = values[name] ?? property.default;
  const [input, read] = isFile ? fileControl(current) : control(name, kind, current);
  input.id = `option-${name}`;
  input.required = schema.required?.includes(name) ?? false;
  if (input.required && kind.enum) values[name] = read(); // a list shows its first choice as made
  input.addEventListener("input", () => {
    const value = read();
    if (value === undefined || value === "" || value === property.default) delete values[name];
    else values[name] = value;
  });
  const label = optionLabel(operation, name) ?? property.title ?? name;
  const node = labelled(input, label, wordsFor("help", operation, name) ?? property.description);
  if (LANGUAGE_OPTIONS.includes(name) && !kind.enum) node.append(suggestLanguages(input));
  return node;
}

/** The input, and a function that reads its value. */
function control(name, kind, value) {
  if (kind.enum) {
    const option = (choice) =>
      h(
        "option",
        { value: choice, selected: choice === value },
        known(`choice.${choice}`) ?? choice,
      );
    const select = h("select", kind.enum.map(option));
    return [select, () => kind.enum[select.selectedIndex]];
  }
  if (kind.type === "boolean") {
    const input = h("input", { type: "checkbox", checked: value });
    return [input, () => input.checked];
  }
  if (kind.type === "integer" || kind.type === "number") {
    const step = kind.type === "integer" ? 1 : "any";
    const input = h("input", { type: "number", value, step, min: kind.minimum, max: kind.maximum });
    return [input, () => (input.value ? input.valueAsNumber : undefined)];
  }
  if (kind.type !== "string") return jsonControl(value, EXAMPLES[name]);
  const secret = { type: "password", autocomplete: "new-password" };
  const input = h("input", {
    value,
    maxlength: kind.maxLength,
    ...(name === "password" && secret),
  });
  return [input, () => input.value];
}

function fileControl(file) {
  const input = h("input", { type: "file" });
  if (file) {
    const chosen = new DataTransfer();
    chosen.items.add(file);
    input.files = chosen.files;
  }
  return [input, () => input.files[0]];
}

function jsonControl(value, placeholder) {
  const input = h("textarea", { spellcheck: "false", placeholder }, value && JSON.stringify(value));

  function read() {
    input.setCustomValidity("");
    try {
      return input.value.trim() && JSON.parse(input.value);
    } catch {
      input.setCustomValidity(t("notJson"));
    }
  }

  return [input, read];
}

function suggestLanguages(input) {
  const names = new Intl.DisplayNames(language, { type: "language" });
  const options = SUGGESTED_LANGUAGES.map((tag) => h("option", { value: tag }, names.of(tag)));
  input.setAttribute("list", `${input.id}-list`);
  return h("datalist", { id: `${input.id}-list` }, options);
}
