// The document viewer's filters and keys. In the report every document is on the page. On the server
// (data-paged) there is one, and going to another submits the form, as it does without this script.
"use strict";

for (const viewer of document.querySelectorAll("[data-viewer]")) {
  const paged = "paged" in viewer.dataset;
  const form = viewer.querySelector("form");
  const picker = form.querySelector("[name=document]");
  const search = form.querySelector("[name=q]");
  const boxes = [...form.querySelectorAll("[name=show]")];
  const status = viewer.querySelector("[role=status]");
  const documents = [...viewer.querySelectorAll("[data-document]")];
  let open = documents[0];
  let current = null;

  const outcomesOf = (article) => [...article.querySelectorAll(".outcome")];
  const partsOf = (outcome) => open.querySelectorAll(`[data-of="${outcome.dataset.of}"]`);

  function passes(outcome) {
    const words = search.value.toLowerCase().split(/\s+/);
    const ticked = boxes.some((box) => box.checked && box.value === outcome.dataset.verdict);
    return ticked && words.every((word) => outcome.dataset.search.includes(word));
  }

  const errorsOf = (article) => outcomesOf(article).filter((each) => each.dataset.verdict !== "correct" && passes(each));

  function refresh() {
    const passing = new Set(outcomesOf(open).filter(passes).map((outcome) => outcome.dataset.of));
    for (const part of open.querySelectorAll("[data-of]")) part.classList.toggle("off", !passing.has(part.dataset.of));
    select(current && passes(current) ? current : null);
  }

  function select(outcome) {
    for (const part of viewer.querySelectorAll(".current")) part.classList.remove("current");
    current = outcome;
    const errors = errorsOf(open);
    const place = errors.includes(outcome)
      ? `Error ${errors.indexOf(outcome) + 1} of ${errors.length}`
      : `${errors.length || "No"} ${errors.length === 1 ? "error" : "errors"} shown`;
    status.replaceChildren(`${place} in ${open.dataset.document}`);
    if (!outcome) return;
    for (const part of partsOf(outcome)) part.classList.add("current");
    const copy = document.createElement("div");
    copy.className = outcome.dataset.verdict;
    copy.append(...outcome.cloneNode(true).children);
    for (const link of copy.querySelectorAll("a")) link.replaceWith(link.textContent);
    status.append(copy);
    const list = outcome.closest(".outcomes");
    list.scrollTop = outcome.offsetTop - (list.clientHeight - outcome.offsetHeight) / 2;
  }

  function reveal(outcome) {
    select(outcome ?? null);
    if (outcome) partsOf(outcome)[0].scrollIntoView({ block: "center" });
  }

  function show(article) {
    open = article;
    current = null;
    for (const each of documents) each.hidden = each !== open;
    picker.value = open.dataset.document;
    refresh();
  }

  // Go to the nearest document that has an error to show, round the ends. `landing` selects one of them.
  function leave(direction, landing = "") {
    if (paged) {
      form.action = location.pathname + (landing && `#${landing}`);
      form.requestSubmit(form.querySelector(`[name=go][value=${direction > 0 ? "next" : "previous"}]`));
      return;
    }
    const at = documents.indexOf(open);
    const inTurn = documents.map((_, step) => documents.at((at + direction * (step + 1)) % documents.length));
    show(inTurn.find((article) => errorsOf(article).length) ?? open);
    land(landing);
  }

  function land(landing) {
    if (landing === "first" || landing === "last") reveal(errorsOf(open).at(landing === "first" ? 0 : -1));
  }

  function step(direction) {
    const errors = errorsOf(open);
    const inTurn = direction > 0 ? outcomesOf(open) : outcomesOf(open).reverse();
    const next = inTurn.slice(inTurn.indexOf(current) + 1).find((outcome) => errors.includes(outcome));
    if (next) reveal(next);
    else leave(direction, direction > 0 ? "first" : "last");
  }

  if (!open) continue;
  form.hidden = viewer.querySelector("[data-stepper]").hidden = false;

  form.addEventListener("input", (event) => {
    if (event.target !== picker) refresh();
    else if (!paged) show(documents[picker.selectedIndex]);
  });

  if (!paged) {
    form.querySelector("[data-apply]").hidden = true;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (event.submitter?.name === "go") leave(event.submitter.value === "next" ? 1 : -1);
      else step(1);
    });
    for (const link of document.querySelectorAll("a[data-show]")) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        for (const box of boxes) box.checked = box.value === link.dataset.show;
        search.value = link.dataset.query;
        open = documents.at(-1);
        leave(1, "first");
        viewer.querySelector('[data-step="1"]').focus({ preventScroll: true });
      });
    }
  }

  viewer.addEventListener("click", (event) => {
    const button = event.target.closest("[data-step]");
    const part = event.target.closest("[data-of]:not(.off)");
    if (button) step(Number(button.dataset.step));
    if (!part) return;
    const outcome = outcomesOf(open)[part.dataset.of];
    if (event.target.closest("a")) {
      event.preventDefault();
      reveal(outcome);
    } else {
      select(outcome);
    }
  });

  document.addEventListener("keydown", (event) => {
    const direction = { j: 1, k: -1 }[event.key];
    const typing = event.target.matches("select, textarea, input:not([type=checkbox])");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (direction && !typing && !modified && viewer.querySelector("[data-keys]").checked) step(direction);
  });

  show(open);
  land(location.hash.slice(1));
}
