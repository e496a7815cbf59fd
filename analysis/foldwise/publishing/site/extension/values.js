// Shows a computed number's unrounded value and origin on hover, tap or focus, and serves the keyboard.
// In a self-contained page this script is not deferred, so it waits by itself.
((run) => (document.readyState === "loading" ? addEventListener("DOMContentLoaded", run) : run()))(() => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const tip = make("div", { id: "fw-tip", role: "tooltip", hidden: true });
  (document.querySelector("main") ?? document.body).append(tip);
  let shown, leaving;

  function sourceOf(element) {
    const { source: textContent, sourceUrl: href } = element.closest("[data-source]").dataset;
    return href ? make("a", { textContent, href }) : make("span", { textContent });
  }

  function place() {
    const box = shown.getBoundingClientRect();
    const left = Math.min(box.left + (box.width - tip.offsetWidth) / 2, document.documentElement.clientWidth - tip.offsetWidth - 8);
    const above = box.top - tip.offsetHeight - 4;
    Object.assign(tip.style, { left: `${Math.max(8, left)}px`, top: `${above > 70 ? above : box.bottom + 4}px` });
  }

  function show(value) {
    clearTimeout(leaving);
    if (value === shown) return;
    shown?.removeAttribute("aria-describedby");
    shown = value;
    tip.hidden = !value;
    if (!value) return;
    const key = make("span", { className: "fw-key", textContent: value.closest("[data-key]")?.dataset.key ?? "" });
    // The tip lies at the end of the page, so Enter on the number follows its link, and Tab does not.
    const source = Object.assign(sourceOf(value), { tabIndex: -1 });
    tip.replaceChildren(make("strong", { textContent: value.dataset.exact }), key, source);
    value.setAttribute("aria-describedby", tip.id);
    place();
  }

  for (const event of ["focusin", "click"]) {
    document.addEventListener(event, ({ target }) => tip.contains(target) || show(target.closest(".fw-value")));
  }
  // An open tip waits a moment, so that the pointer can cross other text on its way there.
  document.addEventListener("mouseover", ({ target }) => {
    clearTimeout(leaving);
    if (!tip.contains(target)) leaving = setTimeout(show, shown ? 200 : 0, target.closest(".fw-value"));
  });
  addEventListener("scroll", () => shown && place(), { capture: true, passive: true });

  // Source labels are attributes and not text, or the site's search would match them.
  for (const label of document.querySelectorAll(".fw-source")) {
    label.append(label.href ? label.dataset.source : sourceOf(label));
  }

  // A table is one tab stop; the arrow keys then move through its numbers.
  for (const value of document.querySelectorAll(".fw-value")) value.tabIndex = value.closest(".fw-table, a") ? -1 : 0;
  for (const table of document.querySelectorAll(".fw-table:has(.fw-value)")) {
    table.querySelector(".fw-value").tabIndex = 0;
    table.tabIndex = -1;
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      show(null);
      closePreviews();
    }
    if (event.key === "Enter" && event.target === shown) tip.querySelector("a")?.click();
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const values = [...(event.target.closest(".fw-table")?.querySelectorAll(".fw-value") ?? [])];
    const next = step && values[values.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });

  // Quarto previews a link with a copy of its target. A copy of a live figure would be dead, so it gets none.
  window.tippy?.setDefaultProps({
    onShow({ popper }) {
      for (const copy of popper.querySelectorAll(".fw-table, .fw-value, .fw-origin a")) copy.tabIndex = -1;
      return !popper.querySelector(".fw-plot");
    },
  });

  // Left to itself, a preview stays open for good once the focus has passed through it.
  function closePreviews(unlessAround) {
    for (const popper of document.querySelectorAll("[data-tippy-root]")) {
      const preview = popper._tippy;
      if (!preview || popper.contains(unlessAround ?? null) || preview.reference === unlessAround) continue;
      preview.clearDelayTimeouts();
      preview.hide();
    }
  }
  document.addEventListener("focusin", ({ target }) => closePreviews(target));

  // A formula wider than the screen scrolls, which needs the keyboard's focus.
  for (const formula of document.querySelectorAll('math[display="block"]')) {
    if (formula.scrollWidth > formula.clientWidth) formula.setAttribute("tabindex", "0");
  }

  // Quarto's collapsed notes open only by mouse.
  for (const header of document.querySelectorAll(".callout-header[data-bs-toggle]")) {
    Object.assign(header, { role: "button", tabIndex: 0, ariaLabel: null });
    header.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      header.click();
    };
  }

  // The full address of a version is known only where the site is served.
  for (const link of document.querySelectorAll(".fw-permalink")) link.textContent = link.href;
});
