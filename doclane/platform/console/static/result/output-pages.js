// The pages of a file that a job wrote: a translation or an export.

import { extensionOf, isDrawn, isOffice } from "../formats.js";
import { hasShape, Pages } from "./pages.js";
import { Previews } from "./previews.js";

/** The name of the output `STEM.*`, if this service can draw it. */
export function drawnOutput({ job, engines }, stem) {
  const canDraw = (format) => isDrawn(format) || (isOffice(format) && engines.libreoffice);
  const names = Object.keys(job.outputs);
  return names.find((name) => name.startsWith(`${stem}.`) && canDraw(extensionOf(name)));
}

export async function outputPages(view, name, options) {
  const previews = new Previews(view, view.job.outputs[name]);
  return new Pages((await previews.listing()).pages.filter(hasShape), previews, options);
}
