// What scripts add to the served pages. All but the map work without them.
"use strict";

// The cookie has the token now, so the address can be passed on without it.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

for (const input of document.querySelectorAll("[data-complete]")) {
  const form = input.form;
  const forget = () => form.querySelectorAll(`[data-stands-for="${input.name}"]`).forEach((x) => x.remove());

  async function suggest(typed) {
    const url = new URL(input.dataset.complete, location);
    url.searchParams.set("q", typed);
    try {
      return await (await fetch(url)).json();
    } catch {
      return [];
    }
  }

  // The box shows a title, so the label and its side are sent ahead of it.
  function choose(name) {
    if ("opens" in input.dataset) return location.assign(name.to);
    forget();
    input.value = name.text;
    for (const [key, value] of [[input.name, name.label], [`${input.name}-side`, name.side]]) {
      const field = Object.assign(document.createElement("input"), { type: "hidden", name: key, value });
      field.dataset.standsFor = input.name;
      form.prepend(field);
    }
    const empty = [...form.querySelectorAll("[data-complete]")].find((box) => !box.value);
    if (empty) empty.focus();
    else form.requestSubmit();
  }

  input.addEventListener("input", forget);
  completing(input, suggest, choose);
}

// The basket lives in its page's address. This tab remembers that, to add to it from elsewhere.
const basketKey = `basket in ${address.searchParams.get("context") ?? ""}`;
const basket = document.querySelector("[data-basket]");
if (basket) sessionStorage.setItem(basketKey, basket.dataset.basket);
for (const link of document.querySelectorAll('[data-basket-add], header a[href^="/more"]')) {
  const url = new URL(link.href);
  const kept = new URL(sessionStorage.getItem(basketKey) ?? "/more", location).searchParams;
  for (const [key, value] of kept) {
    if (["name", "side", "where", "mode"].includes(key)) url.searchParams.append(key, value);
  }
  link.href = url;
}

document.getElementById("query")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});
