// Draws each figure when it comes near, and switches it between the states that Python computed.
// In a self-contained page this script is not deferred, so it waits by itself.
((run) => (document.readyState === "loading" ? addEventListener("DOMContentLoaded", run) : run()))(() => {
  const NARROW = 560;
  const NEAR = 600;
  const specs = {};
  const scripts = {};
  const palette = document.createElement("canvas").getContext("2d");
  let queue = Promise.resolve();
  window.foldwise = { define: (key, spec) => (specs[key] = spec) };

  const early = document.getElementById("fw-plotly");
  if (early) {
    scripts[early.getAttribute("src")] = new Promise((done) => ["load", "error"].forEach((end) => early.addEventListener(end, done)));
  }

  // A script that failed, or arrived without what it should define, is asked for again next time.
  async function load(src, isLoaded) {
    if (isLoaded()) return;
    await (scripts[src] ??= new Promise((done) => {
      document.head.append(Object.assign(document.createElement("script"), { src, onload: done, onerror: done }));
    }));
    if (isLoaded()) return;
    delete scripts[src];
    throw new Error(`${src} did not load`);
  }

  const fetchFor = ({ element: { dataset } }) =>
    Promise.all([load(dataset.plotly, () => window.Plotly), load(dataset.spec, () => specs[dataset.figure])]);

  function assign(target, path, value) {
    const steps = path.split(".");
    const last = steps.pop();
    steps.reduce((part, step) => (part[step] ??= {}), target)[last] = value;
  }

  // All that a drawing takes from the page. Any theme with light text counts as dark, whatever it is called.
  function surroundings({ plot }) {
    const style = getComputedStyle(plot);
    const colour = (name) => ((palette.fillStyle = style.getPropertyValue(name)), palette.fillStyle);
    const [ink, paper] = [colour("--fw-ink"), colour("--fw-paper")];
    const lightness = (hex) => [1, 3, 5].reduce((sum, at) => sum + parseInt(hex.slice(at, at + 2), 16), 0);
    return { width: plot.clientWidth, font: style.fontFamily, ink, paper, isDark: lightness(ink) > lightness(paper) };
  }

  // The state that the reader asked for, and what to say about it.
  function reading(figure, { numbers, options, notes, warnings }) {
    const { range, box, radios } = figure;
    if (figure.zoomed) return { note: "You have zoomed to a range of your own. Choose an option or double-click the plot to go back." };
    let index = range ? range.valueAsNumber : radios.findIndex((radio) => radio.checked);
    let nearest = "";
    if (box && figure.touched === box) {
      const typed = box.valueAsNumber;
      if (!(typed >= numbers[0] && typed <= numbers.at(-1))) {
        return { refused: true, warning: `Outside what was computed: enter a number from ${options[0]} to ${options.at(-1)}.` };
      }
      index = numbers.reduce((best, number, at) => (Math.abs(number - typed) < Math.abs(numbers[best] - typed) ? at : best), 0);
      if (numbers[index] !== typed) nearest = `Shown for ${options[index]}, the nearest value that was computed. `;
      range.value = index;
    } else if (box) box.value = numbers[index];
    if (range) range.ariaValueText = options[index];
    figure.index = index;
    return { note: nearest + notes[index], warning: warnings?.[index] };
  }

  function tell(figure, { note = "", warning = "", refused = false }) {
    for (const [selector, text] of [[".fw-answer", note], [".fw-warning", warning]]) {
      const part = figure.element.querySelector(selector);
      if (part.textContent !== text) part.textContent = text; // or a screen reader says it again
    }
    figure.element.classList.toggle("fw-refused", refused);
    if (figure.box) figure.box.ariaInvalid = refused;
  }

  function draw(figure) {
    const { control, narrow, dark, page, ...drawn } = figure.spec;
    const around = surroundings(figure);
    figure.drawnIn = JSON.stringify(around);
    let state = structuredClone(drawn);
    if (control) tell(figure, reading(figure, control));
    for (const [path, values] of Object.entries(control?.changes ?? {})) assign(state, path, values[figure.index ?? control.start]);
    if (around.width < NARROW) for (const change of Object.entries(narrow ?? {})) assign(state, ...change);
    const swap = new Map([...Object.entries(around.isDark ? dark : {}), [page.ink, around.ink], [page.paper, around.paper]]);
    state = JSON.parse(JSON.stringify(state), (_, value) => swap.get(value) ?? value);
    state.layout.template.layout.font.family = around.font;
    // plotly keeps the reader's zoom for as long as uirevision stays the same.
    Object.assign(state.layout, { width: around.width, uirevision: figure.view });
    return Plotly.react(figure.plot, { ...state, config: page.config });
  }

  // Where a control sets the range of an axis, a zoom by hand is a state that none of its options describes.
  function followZoom(figure) {
    const setsRange = (paths) => Object.keys(paths).some((path) => /axis\d*\.(auto)?range/.test(path));
    figure.ownsZoom = figure.radios.length > 0 && setsRange(figure.spec.control.changes);
    figure.plot.on("plotly_relayout", (changes) => {
      if (!figure.ownsZoom || !setsRange(changes)) return;
      figure.zoomed = true;
      for (const radio of figure.radios) radio.checked = false;
      tell(figure, reading(figure, figure.spec.control));
    });
    figure.plot.on("plotly_doubleclick", () => {
      if (figure.zoomed) figure.radios[figure.index].checked = true;
      unzoom(figure);
      setTimeout(draw, 0, figure); // after plotly's own handler
    });
  }

  function unzoom(figure) {
    figure.zoomed = false;
    figure.view += 1;
  }

  async function show(figure) {
    if (figure.spec) return;
    figure.spec = specs[figure.element.dataset.figure];
    figure.plot.replaceChildren();
    await draw(figure);
    if (figure.spec.control) followZoom(figure);
    figure.element.classList.add("fw-drawn");
  }

  async function attempt(figure) {
    if (figure.spec) return;
    try {
      await fetchFor(figure);
      // One figure at a time, so that each appears as soon as it is drawn.
      const turn = queue.then(() => show(figure));
      queue = turn.catch(() => {}).then(() => new Promise((resume) => setTimeout(resume)));
      await turn;
      figure.failure.hidden = true;
      // Printing cannot wait for a download, so the other figures' data follows at leisure.
      setTimeout(() => Promise.allSettled(figures.map(fetchFor)), 1500);
    } catch (error) {
      console.error(error);
      figure.spec = undefined;
      figure.plot.replaceChildren(figure.alt);
      figure.failure.hidden = false;
    }
  }

  function refresh(figure) {
    const around = figure.spec && surroundings(figure);
    if (around?.width && JSON.stringify(around) !== figure.drawnIn) draw(figure);
  }

  const figures = [...document.querySelectorAll(".fw-figure[data-plotly]")].map((element, number) => {
    const find = (selector) => element.querySelector(selector);
    const figure = {
      element, view: 1, plot: find(".fw-plot"), alt: find(".fw-alt"), failure: find(".fw-failure"),
      range: find("[type=range]"), box: find("[type=number]"), radios: [...element.querySelectorAll("[type=radio]")],
    };
    // Named here, because a page may show one figure twice.
    for (const radio of figure.radios) radio.name = `fw-${number}`;
    find(".fw-panel")?.addEventListener("input", ({ target }) => {
      figure.touched = target;
      if (figure.ownsZoom) unzoom(figure);
      (figure.spec ? draw : attempt)(figure);
    });
    figure.failure.append("This figure could not be loaded. ", Object.assign(document.createElement("button"), {
      type: "button", textContent: "Try again", onclick: () => attempt(figure),
    }));
    addEventListener("online", () => figure.failure.hidden || attempt(figure));
    new IntersectionObserver((entries) => entries.at(-1).isIntersecting && attempt(figure), { rootMargin: `${NEAR}px` }).observe(element);
    new ResizeObserver(() => refresh(figure)).observe(figure.plot);
    // The style sheet starts a transition when the theme's colours have really changed.
    figure.plot.addEventListener("transitionend", ({ target }) => target === figure.plot && refresh(figure));
    return figure;
  });

  // The observers report only after the first paint, which is late for a figure that is near already.
  const first = figures[0]?.element.getBoundingClientRect();
  if (first?.width && first.top < innerHeight + NEAR) attempt(figures[0]);

  for (const event of ["beforeprint", "afterprint"]) {
    addEventListener(event, () => {
      document.body.classList.toggle("fw-printing", event === "beforeprint");
      figures.forEach(refresh);
      if (window.Plotly) figures.filter(({ element }) => specs[element.dataset.figure]).forEach(show);
    });
  }
});
