// The top bar, and which view the address names.

import { call, forgetKey, hasKey } from "./api.js";
import { button, fill, h } from "./dom.js";
import { failure, waiting } from "./feedback.js";
import { language, setLanguage, t } from "./i18n.js";
import { batchView } from "./views/batch.js";
import { jobView } from "./views/job.js";
import { jobsView } from "./views/jobs.js";
import { chooseFiles, newJobView } from "./views/new-job.js";
import { signInView } from "./views/sign-in.js";

const main = document.querySelector("main");
let capabilities = null;
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, section, id] = location.hash.split("/");
  drawBar(section === "jobs" || section === "batches");
  fill(main, waiting());
  try {
    capabilities ??= await call("GET", "capabilities", { signal });
    fill(main, viewOf(section, id && decodeURIComponent(id), signal));
  } catch (error) {
    if (signal.aborted) return;
    fill(main, error.code === "unauthorized" ? signInView(show) : failure(error, show));
    main.querySelector("input")?.focus();
  }
}

function viewOf(section, id, signal) {
  if (section === "batches" && id) return batchView(id, capabilities, signal);
  if (section !== "jobs") return newJobView(capabilities, signal);
  return id ? jobView(id, capabilities, signal) : jobsView(capabilities, signal);
}

function drawBar(onJobs) {
  const link = (href, label, current) => h("a", { href, "aria-current": current && "page" }, label);
  const [other, name] = language === "en" ? ["zh-Hans", "中文"] : ["en", "English"];
  document.documentElement.lang = language;
  document.title = `${t(onJobs ? "jobs" : "newJob")} · Doclane`;
  fill(
    document.querySelector(".bar"),
    h(
      "a.brand",
      { href: "#/" },
      h("img", { src: "console/icon.svg", alt: "Doclane" }),
      brandName(),
    ),
    h("nav", link("#/", t("newJob"), !onJobs), link("#/jobs", t("jobs"), onJobs)),
    hasKey() && button(t("signOut"), signOut, { class: "quiet" }),
    button(name, () => switchTo(other), { id: "language", class: "quiet", lang: other }),
  );
}

function brandName() {
  return h("span", { "aria-hidden": "true" }, "Doclane");
}

function switchTo(chosen) {
  setLanguage(chosen);
  show();
  document.querySelector("#language").focus();
}

function signOut() {
  forgetKey();
  location.reload(); // which also forgets the chosen file and any password
}

addEventListener("hashchange", () => {
  main.focus();
  show();
});

// The service may have been started again with another key. Asking it anew leads to the sign-in.
addEventListener("unauthorized", () => {
  if (!capabilities) return;
  capabilities = null;
  show();
});

// A file may be dropped anywhere; otherwise the browser would leave the console to open it.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const files = [...event.dataTransfer.files];
  if (!files.length) return;
  event.preventDefault();
  chooseFiles(files);
  location.hash = "#/";
});

show();
