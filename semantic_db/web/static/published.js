// The published page: every view is made here, from the data that the page holds.
// A name is its place in `names`. Those past the end of `rules` are mentioned but have no page.
{
  const { title, contents, names, keys, starts, rules, pointing, likes } = JSON.parse(document.getElementById("data").textContent);
  const main = document.getElementById("main");
  const search = document.getElementById("search");
  const [LISTED, STARTS, OFFERED] = [100, 12, 8];

  const keyOf = (n) => keys[n] || [names[n], ""];
  const addressOf = (n) => {
    const [name, side] = keyOf(n);
    return `#${new URLSearchParams(side ? { name, side } : { name })}`;
  };
  const numbers = new Map(rules.map((_, n) => [addressOf(n), n]));

  // For each name, by operator: those that point to it, and their marks.
  const inward = rules.map(() => new Map());
  const degrees = rules.map(() => 0);
  rules.forEach((own, n) => {
    for (const [op, targets, marks] of own.filter((rule) => Array.isArray(rule[1]) && pointing.includes(rule[0]))) {
      degrees[n] += targets.length;
      targets.forEach((target, at) => {
        if (target >= rules.length) return;
        if (!inward[target].has(op)) inward[target].set(op, [[], []]);
        const [sources, theirs] = inward[target].get(op);
        sources.push(n);
        theirs.push(marks?.[at]);
        degrees[target]++;
      });
    }
  });

  // Strings among the children stay text.
  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children.filter((child) => child));
    return element;
  }

  function link(n) {
    if (n >= rules.length) return names[n];
    return Object.assign(make("a", "", names[n]), { href: addressOf(n) });
  }

  const count = (number) => number.toLocaleString("en");
  const section = (heading, ...children) => make("section", "", make("h2", "", heading), ...children);
  const card = (n) => make("li", "", link(n), make("small", "", `${count(degrees[n])} link${degrees[n] === 1 ? "" : "s"}`));

  // Finding a name: by its words, and then by its runs of three letters.
  const folded = (text) =>
    text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[łøđħıßæœ]/g, (letter) => PLAIN[letter])
      .replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  const PLAIN = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
  let spellings;

  function found(typed, most) {
    spellings ??= rules.map((_, n) => ` ${folded(names[n])} `);
    const wanted = folded(typed);
    const words = wanted.split(" ");
    const runs = Array.from(wanted, (_, at) => ` ${wanted} `.slice(at, at + 3));

    function merit(spelling, n) {
      if (names[n] === typed) return 5;
      if (!wanted) return 0;
      if (spelling === ` ${wanted} `) return 4;
      if (words.every((word) => spelling.includes(` ${word} `))) return 3;
      if (words.every((word) => spelling.includes(` ${word}`))) return 2;
      const shared = runs.filter((run) => spelling.includes(run)).length;
      return shared < runs.length / 3 ? 0 : shared / (runs.length + spelling.length / 4);
    }

    const scored = spellings.map((spelling, n) => ({ n, merit: merit(spelling, n) })).filter((x) => x.merit);
    return scored.sort((a, b) => b.merit - a.merit || degrees[b.n] - degrees[a.n]).slice(0, most);
  }

  function kets(targets, marks) {
    const list = make("ul", "kets");
    const more = make("button", "");
    function extend() {
      const start = list.children.length;
      for (const [at, n] of targets.slice(start, start + LISTED).entries()) {
        const mark = marks?.[start + at];
        list.append(make("li", "", mark && make("small", "", `${mark} `), link(n)));
      }
      more.textContent = `Show more of ${count(targets.length)}`;
      more.hidden = list.children.length === targets.length;
    }
    more.addEventListener("click", extend);
    extend();
    return make("div", "", list, more);
  }

  function group(op, targets, marks) {
    const isStored = typeof targets === "string";
    const size = !isStored && targets.length > 1 && make("small", "", ` ${count(targets.length)}`);
    const body = isStored ? make("pre", "", targets) : kets(targets, marks);
    return make("div", "", make("h3", "", make("code", "", op || '""'), size), body);
  }

  function like([n, score, ...reasons]) {
    const bar = make("span", "bar", make("span", ""));
    bar.firstChild.style.width = `${score / 100}%`;
    const why = reasons.flatMap((x, at) => [at && " · ", ...(Array.isArray(x) ? [x[0], link(x[1])] : [link(x)])]);
    return make("li", "", make("span", "name", link(n)), bar, make("span", "score", (score / 100).toFixed(2)), make("span", "why", ...why));
  }

  function ketPage(n) {
    const or = (children, empty) => (children.length ? children : [make("p", "empty", empty)]);
    const own = rules[n].map((rule) => group(...rule));
    const holders = [...inward[n]].map(([op, lists]) => group(`← ${op}`, ...lists));
    const best = likes[n].length ? [make("ol", "likes", ...likes[n].map(like))] : [];
    const lists = [
      section("Its rules", ...or(own, "It has no rules of its own.")),
      section("What points to it", ...or(holders, "Nothing on this page points to it.")),
    ];
    const alike = section("Most like it", ...or(best, "Nothing scores above 0."));
    return [make("h1", "ket", names[n]), make("div", "columns", alike, make("div", "", ...lists))];
  }

  function searchPage(typed) {
    const near = found(typed, 3 * OFFERED).map((x) => card(x.n));
    const advice = make("p", "empty", "Nothing is spelt like it. Try one word of the name.");
    const offers = near.length ? section("Did you mean one of these?", make("ul", "cards", ...near)) : advice;
    return [make("h1", "", `No name is called “${typed}”`), offers];
  }

  function homePage() {
    // A filter may have left out the best-connected.
    const best = new Set([...starts, ...[...rules.keys()].sort((a, b) => degrees[b] - degrees[a])]);
    return [
      make("h1", "", title),
      make("p", "lead", "Find a name above, however roughly, or start from the best-connected."),
      section("Places to start", make("ul", "cards", ...[...best].slice(0, STARTS).map(card))),
      section("About this page", make("p", "lead", contents, " It was made by Semantic DB, and works offline.")),
    ];
  }

  function show() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const n = numbers.get(`#${asked}`);
    const typed = asked.get("q") ?? asked.get("name");
    main.replaceChildren(...(n !== undefined ? ketPage(n) : typed === null ? homePage() : searchPage(typed)));
    document.title = n === undefined ? title : `${names[n]} · ${title}`;
  }

  function go(address) {
    search.value = "";
    location.hash = address;
  }

  const offers = (typed) => found(typed, OFFERED).map(({ n }) => ({ n, text: names[n], side: keyOf(n)[1] }));
  completing(search, offers, ({ n }) => go(addressOf(n)));
  search.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [best] = found(search.value, 1);
    if (search.value.trim()) go(best?.merit >= 3 ? addressOf(best.n) : `#${new URLSearchParams({ q: search.value })}`);
  });
  addEventListener("hashchange", () => {
    show();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  show();
}
