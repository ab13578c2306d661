// A form marked `data-live` changes the page in place: the page at its address is fetched, and
// every `data-region` is replaced. Without this script the same form loads that page.

function updateInPlace(form) {
  const slider = form.querySelector("input[type=range]:not([name])");
  const menu = form.querySelector("select");
  let wanted = null;
  let busy = false;
  const problem = Object.assign(document.createElement("p"), { className: "problem", hidden: true });
  problem.setAttribute("role", "alert");
  form.parentElement.after(problem);
  const controls = [...form.elements].filter((control) => control.name);
  const values = () => controls.map((control) => control.value);
  let shownValues = values();

  async function show(address) {
    const asked = values();
    const reply = await fetch(address);
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const region of document.querySelectorAll("[data-region]")) {
      region.replaceChildren(...(page.getElementById(region.id)?.childNodes ?? []));
    }
    shownValues = asked;
    problem.hidden = true;
    document.title = page.title;
    history.replaceState(null, "", address + location.hash);
    document.dispatchEvent(new Event("regions"));
  }

  // One request at a time; while it runs, only the latest position of a slider is remembered.
  async function update() {
    const given = [...new FormData(form)].filter(([, value]) => value !== "");
    wanted = location.pathname + (given.length ? `?${new URLSearchParams(given)}` : "");
    if (busy) return;
    busy = true;
    try {
      for (let shown; shown !== wanted; ) await show((shown = wanted));
    } catch {
      // Put the controls back, so that they never describe something that is not shown.
      controls.forEach((control, n) => (control.value = shownValues[n]));
      if (slider) follow();
      problem.textContent = "The server did not answer, so the page is as it was. Try again.";
      problem.hidden = false;
    } finally {
      busy = false;
    }
  }

  function follow() {
    slider.value = menu.selectedIndex;
    slider.setAttribute("aria-valuetext", menu.selectedOptions[0].text);
  }

  form.querySelector("button").hidden = true;
  if (slider) {
    slider.hidden = false;
    follow();
  }
  form.addEventListener("input", ({ target }) => {
    if (target === slider) menu.selectedIndex = slider.value;
    if (slider) follow();
    update();
  });
}

document.querySelectorAll("form[data-live]").forEach(updateInPlace);
