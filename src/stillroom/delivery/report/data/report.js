const FIRST_RECIPES = 15;
const [search, dimension, shown, more] = ["search", "dimension", "shown", "more"].map((id) => document.getElementById(id));
const recipes = [...document.querySelectorAll(".recipe")].map((row) => ({ row, text: row.textContent.toLowerCase() }));
let limit = FIRST_RECIPES;

function filterRecipes() {
  const words = search.value.toLowerCase().split(/\s+/);
  let matching = 0;
  for (const { row, text } of recipes) {
    const matches = ["", row.dataset.dimension].includes(dimension.value) && words.every((word) => text.includes(word));
    row.hidden = !matches || ++matching > limit;
  }
  shown.value = `${matching} of ${recipes.length}`;
  more.hidden = matching <= limit;
  more.textContent = `Show all ${matching}`;
}

search.oninput = dimension.onchange = filterRecipes;
more.onclick = window.onbeforeprint = () => {
  limit = Infinity;
  filterRecipes();
};
for (const card of document.querySelectorAll(".card")) {
  card.onclick = () => {
    [dimension.value, search.value] = [card.dataset.dimension, ""];
    filterRecipes();
    document.getElementById("recipes").scrollIntoView();
  };
}
filterRecipes();

const graph = document.getElementById("graph");

function highlight(event) {
  const place = event.target.closest(".module")?.dataset.place;
  const near = new Set([place]);
  for (const arrow of graph.querySelectorAll(".arrow")) {
    const ends = arrow.dataset.ends.split(" ");
    if (arrow.classList.toggle("near", ends.includes(place))) ends.forEach((end) => near.add(end));
  }
  for (const box of graph.querySelectorAll(".module")) box.classList.toggle("near", near.has(box.dataset.place));
  graph.classList.toggle("pointed", place !== undefined);
}

for (const name of ["pointerover", "pointerleave", "focusin"]) graph?.parentElement.addEventListener(name, highlight);

document.getElementById("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
