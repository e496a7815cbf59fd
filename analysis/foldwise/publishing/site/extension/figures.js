// Draws each figure when it comes near, and switches it between the states that Python computed.
(() => {
  const NARROW = 560;
  const NEAR = 600;
  const specs = {};
  const scripts = {};
  const figures = [];
  let printing = false;
  let queue = Promise.resolve();
  window.foldwise = { define: (key, spec) => (specs[key] = spec) };

  const load = (src) =>
    (scripts[src] ??= new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror }))));

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function assign(target, path, value) {
    const steps = path.split(".");
    const last = steps.pop();
    steps.reduce((part, step) => (part[step] ??= {}), target)[last] = value;
  }

  function template(element) {
    const style = getComputedStyle(element);
    const colour = (name) => style.getPropertyValue(`--fw-${name}`).trim();
    const axis = {
      gridcolor: colour("grid"), linecolor: colour("rule"), zerolinecolor: colour("rule"),
      automargin: true, title: { standoff: 8, font: { size: 13 } },
    };
    const viridis = [{ colorscale: "Viridis" }];
    return {
      data: { heatmap: viridis, contour: viridis, histogram2d: viridis, surface: viridis },
      layout: {
        font: { family: style.fontFamily, size: 13, color: colour("ink") },
        paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
        colorway: colour("series").split(/,\s*/),
        margin: { l: 12, r: 16, t: 12, b: 12 },
        xaxis: axis, yaxis: axis, polar: { bgcolor: "rgba(0,0,0,0)" },
        annotationdefaults: { bgcolor: colour("paper") },
        hoverlabel: { bgcolor: colour("paper"), font: { color: colour("ink") } },
        modebar: { bgcolor: colour("paper"), color: colour("soft"), activecolor: colour("ink") },
      },
    };
  }

  function draw(figure) {
    const { control, narrow, dark, ...drawn } = figure.spec;
    let state = structuredClone(drawn);
    for (const [path, values] of Object.entries(control?.changes ?? {})) assign(state, path, values[figure.index]);
    figure.width = figure.plot.clientWidth;
    if (figure.width < NARROW) for (const change of Object.entries(narrow ?? {})) assign(state, ...change);
    const swap = document.body.classList.contains("quarto-dark") && !printing ? dark : {};
    state = JSON.parse(JSON.stringify(state), (_, value) => (Object.hasOwn(swap, typeof value === "string" && value) ? swap[value] : value));
    delete state.layout.title; // the page shows it
    const ours = state.layout.dragmode === false;
    Object.assign(state.layout, { template: template(figure.plot), width: figure.width, height: state.layout.height ?? 380 });
    if (!ours) Object.assign(state.layout.template.layout.margin, { l: 40, r: 40, t: 40, b: 40 });
    if (control) figure.note.textContent = control.notes[figure.index];
    const config = { displaylogo: false, displayModeBar: ours ? false : "hover", showSendToCloud: false };
    return Plotly.react(figure.plot, { ...state, config });
  }

  function switchOf(figure, { label, options }, choose) {
    const radios = options.map((option, index) => {
      const name = `fw-${figures.indexOf(figure)}`;
      const input = make("input", { type: "radio", name, checked: index === figure.index, onchange: () => choose(index) });
      return make("label", {}, input, make("span", { textContent: option }));
    });
    const group = make("div", { className: "fw-control", role: "radiogroup", ariaLabel: label });
    group.append(make("span", { textContent: label }), make("div", { className: "fw-switch" }, ...radios));
    return group;
  }

  function sliderOf(figure, { label, options, numbers }, choose) {
    const [min, max] = [numbers[0], numbers.at(-1)];
    const range = make("input", { type: "range", min: 0, max: numbers.length - 1, value: figure.index, ariaLabel: label });
    const box = make("input", { type: "number", min, max, step: numbers[1] - min, value: numbers[figure.index], ariaLabel: `${label}, typed` });
    const move = (index) => {
      range.value = index;
      range.ariaValueText = options[index];
      choose(index);
    };
    range.ariaValueText = options[figure.index];
    range.oninput = () => {
      box.value = numbers[range.valueAsNumber];
      move(range.valueAsNumber);
    };
    box.oninput = () => {
      const typed = box.valueAsNumber;
      if (!(typed >= min && typed <= max)) return (figure.note.textContent = `Outside what was computed: enter ${options[0]} to ${options.at(-1)}.`);
      const distances = numbers.map((number) => Math.abs(number - typed));
      move(distances.indexOf(Math.min(...distances)));
    };
    box.onchange = () => box.valueAsNumber >= min && box.valueAsNumber <= max && (box.value = numbers[figure.index]);
    return make("div", { className: "fw-control" }, make("span", { textContent: label }), range, box);
  }

  async function show(figure) {
    if (figure.spec) return;
    const { element, plot } = figure;
    figure.spec = specs[element.dataset.figure];
    const control = figure.spec.control;
    if (control) {
      figure.index = control.start;
      figure.note = make("p", { className: "fw-note", ariaLive: "polite" });
      const choose = (index) => {
        figure.index = index;
        draw(figure);
      };
      element.querySelector(".fw-panel").append((control.numbers ? sliderOf : switchOf)(figure, control, choose), figure.note);
    }
    plot.replaceChildren();
    await draw(figure);
    element.classList.add("fw-drawn");
    new ResizeObserver(() => plot.clientWidth && plot.clientWidth !== figure.width && draw(figure)).observe(plot);
  }

  const fetchFor = ({ element }) => Promise.all([load(element.dataset.plotly), load(`figures/${element.dataset.figure}.js`)]);
  const redraw = () => figures.filter((figure) => figure.spec).forEach(draw);

  for (const element of document.querySelectorAll(".fw-figure")) {
    const figure = { element, plot: element.querySelector(".fw-plot") };
    figures.push(figure);
    element.classList.add("fw-live");
    const nearby = new IntersectionObserver(
      async (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        nearby.disconnect();
        await fetchFor(figure);
        // One figure at a time, so that each appears as soon as it is drawn.
        await (queue = queue.then(() => new Promise((resume) => setTimeout(resume))).then(() => show(figure)).catch(console.error));
        // Printing cannot wait for a download, so the other figures' data follows at leisure.
        setTimeout(() => figures.forEach(fetchFor), 1500);
      },
      { rootMargin: `${NEAR}px` },
    );
    nearby.observe(element);
  }

  // The observers report only after the first paint, which is late for a figure that is near already.
  const first = figures[0]?.element.getBoundingClientRect();
  if (first?.width && first.top < innerHeight + NEAR) fetchFor(figures[0]);

  let wasDark = document.body.classList.contains("quarto-dark");
  new MutationObserver(() => {
    const isDark = document.body.classList.contains("quarto-dark");
    if (isDark !== wasDark) redraw();
    wasDark = isDark;
  }).observe(document.body, { attributeFilter: ["class"] });

  for (const event of ["beforeprint", "afterprint"]) {
    addEventListener(event, () => {
      printing = event === "beforeprint";
      document.body.classList.toggle("fw-printing", printing);
      redraw();
      if (window.Plotly) figures.filter(({ element }) => specs[element.dataset.figure]).forEach(show);
    });
  }
})();
