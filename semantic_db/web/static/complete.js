// A box that offers names as they are typed. The served and the published pages share it.
"use strict";

// `suggest` gives, or promises, objects with a `text`. `choose` gets the one that was picked.
function completing(input, suggest, choose) {
  const list = document.createElement("ul");
  let offered = [];
  let current = -1;
  let asked = 0;

  function show(names) {
    offered = names;
    list.replaceChildren(
      ...names.map((name, at) => {
        const item = document.createElement("li");
        item.id = `${list.id}-${at}`;
        item.role = "option";
        const hasNamesake = names.some((other) => other !== name && other.text === name.text);
        item.textContent = name.side && hasNamesake ? `${name.text} (${name.side})` : name.text;
        // A click would come after the box has lost the focus, and the list with it.
        item.addEventListener("mousedown", (event) => {
          event.preventDefault();
          pick(name);
        });
        return item;
      }),
    );
    list.hidden = !names.length;
    input.ariaExpanded = String(!list.hidden);
    select(-1);
  }

  function select(at) {
    current = at;
    [...list.children].forEach((item, n) => (item.ariaSelected = String(n === at)));
    if (at < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[at].id);
  }

  function close() {
    asked++;
    show([]);
  }

  function pick(name) {
    close();
    choose(name);
  }

  list.id = `${input.id}-offers`;
  list.role = "listbox";
  input.role = "combobox";
  input.ariaAutoComplete = "list";
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  show([]);

  input.addEventListener("input", async () => {
    const turn = ++asked;
    const names = input.value.trim() ? await suggest(input.value) : [];
    if (turn === asked) show(names);
  });
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = offered.length + 1;
    if (step && offered.length) select(((current + 1 + step + places) % places) - 1);
    else if (event.key === "Enter" && current >= 0) pick(offered[current]);
    else if (event.key === "Escape" && offered.length) close();
    else return;
    event.preventDefault();
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("search").focus();
  }
});
