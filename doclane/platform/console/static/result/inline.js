// A text with its marks, as nodes.

import { h } from "../dom.js";
import { formula } from "./formulas.js";

const TAGS = {
  bold: "b",
  italic: "i",
  strike: "s",
  code: "code",
  sup: "sup",
  sub: "sub",
};
const FOLLOWABLE = /^(https?:\/\/|mailto:)/i;

export function inline(text, marks = []) {
  if (!marks.length) return text;
  const characters = Array.from(text); // marks count code points, and strings count UTF-16 units
  const starting = new Map(marks.map((mark) => [mark.start, []]));
  for (const mark of marks) starting.get(mark.start).push(mark);
  const cuts = [
    ...new Set([0, characters.length, ...starting.keys(), ...marks.map((mark) => mark.end)]),
  ];
  cuts.sort((a, b) => a - b);
  const covered = ({ start, end }) => characters.slice(start, end).join("");
  let active = [];
  return cuts.map((start, index) => {
    const begun = starting.get(start) ?? [];
    const notes = begun.filter((mark) => mark.style === "note");
    active = [...active, ...begun].filter((mark) => mark.end > start);
    const piece = characters.slice(start, cuts[index + 1] ?? start).join("");
    const math = active.find((mark) => mark.style === "math");
    // Another mark may start inside a formula, which is still typeset as a whole.
    const content = math ? math.start === start && formula(covered(math)) : piece;
    return [
      notes.map((note) => h("sup", `[${note.target}]`)),
      content && active.reduce(styled, content),
    ];
  });
}

function styled(content, { style, target }) {
  if (style === "link" && FOLLOWABLE.test(target)) {
    return h(
      "a",
      { href: target, title: target, target: "_blank", rel: "noopener noreferrer" },
      content,
    );
  }
  return style in TAGS ? h(TAGS[style], content) : content;
}
