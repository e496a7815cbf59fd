// Shows a computed number's unrounded value and origin on hover, tap or focus, and serves the keyboard.
(() => {
  const tip = Object.assign(document.createElement("div"), { id: "fw-tip", role: "tooltip", hidden: true });
  (document.querySelector("main") ?? document.body).append(tip);
  let shown;

  function show(value) {
    shown?.removeAttribute("aria-describedby");
    shown = value;
    tip.hidden = !value;
    if (!value) return;
    const line = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    tip.replaceChildren(line("strong", value.dataset.exact), line("span", value.closest("[data-source]").dataset.source));
    value.setAttribute("aria-describedby", tip.id);
    const box = value.getBoundingClientRect();
    const left = Math.min(box.left + (box.width - tip.offsetWidth) / 2, document.documentElement.clientWidth - tip.offsetWidth - 8);
    const above = box.top - tip.offsetHeight - 6;
    Object.assign(tip.style, { left: `${Math.max(8, left)}px`, top: `${above > 70 ? above : box.bottom + 6}px` });
  }

  for (const event of ["mouseover", "focusin", "click"]) {
    document.addEventListener(event, ({ target }) => target.closest("#fw-tip") || show(target.closest(".fw-value")));
  }
  addEventListener("scroll", () => shown && show(shown), { capture: true, passive: true });

  // A table is one tab stop; the arrow keys then move through its numbers.
  for (const value of document.querySelectorAll(".fw-value")) value.tabIndex = value.closest(".fw-table, a") ? -1 : 0;
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(null);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const values = [...(event.target.closest(".fw-table")?.querySelectorAll(".fw-value") ?? [])];
    const next = step && values[values.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  for (const table of document.querySelectorAll(".fw-table:has(.fw-value)")) {
    table.querySelector(".fw-value").tabIndex = 0;
    table.tabIndex = -1;
  }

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
})();
