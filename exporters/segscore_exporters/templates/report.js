// Each line is a row's index in the job, its labels delimited by `|`, and its escaped HTML.
const lines = document.getElementById("rows").textContent.split("\n").slice(0, -1);
const form = document.querySelector("form");
const body = document.querySelector("#segments tbody");
const moreButton = document.getElementById("more");
const heading = document.getElementById("segment-list");
const PAGE_ROWS = Number(body.dataset.page);
const MAX_PRINTED_ROWS = 2000;
const NAMED_ENTITIES = { amp: "&", lt: "<", gt: ">" };
const SEARCHED_FIELDS = /<\w+ class="(?:place|source|target)"[^>]*>([^<]*)/g;
let matching = [];
let texts;

const findHtmlStart = (line) => line.indexOf("<");
const foldCase = (text) => text.normalize().toLowerCase();
const decodeEntities = (html) =>
  html.replace(/&#?(\w+);/g, (_, name) => NAMED_ENTITIES[name] ?? String.fromCodePoint(name));

/** Returns the ID, source and target of the row in `line`, without its score and reasons. */
function extractSearchText(line) {
  const fields = line.replace(/<\/?(?:mark|bdi)[^>]*>/g, "").matchAll(SEARCHED_FIELDS);
  return decodeEntities(Array.from(fields, ([, text]) => text).join("\n"));
}

function showRows(count) {
  const added = matching.slice(body.rows.length, count);
  const html = added.map((line) => line.slice(findHtmlStart(line))).join("");
  body.insertAdjacentHTML("beforeend", html);
  const [shown, found, all] = [body.rows, matching, lines].map((x) => x.length.toLocaleString("en"));
  const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
  const terms = chosen.map((select) => select.selectedOptions[0].text);
  if (form.elements.search.value) terms.push(`“${form.elements.search.value}”`);
  const total = found === all ? all : `${found} that match, out of ${all}`;
  document.getElementById("count").textContent = `Showing ${shown} of ${total} · ${terms.join(" · ")}`;
  moreButton.hidden = body.rows.length === matching.length;
}

function applyFilters() {
  const { order, search, ...choices } = Object.fromEntries(new FormData(form));
  const labels = Object.values(choices).filter(Boolean).map((label) => `|${label}|`);
  const query = foldCase(search.trim());
  if (query) texts ??= lines.map((line) => foldCase(extractSearchText(line)));
  matching = lines.filter(
    (line, index) =>
      labels.every((label) => line.slice(0, findHtmlStart(line)).includes(label)) &&
      (!query || texts[index].includes(query)),
  );
  if (order === "document") matching.sort((a, b) => parseInt(a) - parseInt(b));
  body.replaceChildren();
  showRows(PAGE_ROWS);
}

form.hidden = false;
form.addEventListener("input", () => {
  const isScrolledPast = heading.getBoundingClientRect().top < 0;
  applyFilters();
  if (isScrolledPast) heading.scrollIntoView();
});
for (const link of document.querySelectorAll("[data-filter]")) {
  link.addEventListener("click", () => {
    form.reset();
    form.elements.show.value = link.dataset.filter;
    applyFilters();
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
moreButton.addEventListener("click", () => showRows(body.rows.length + 4 * PAGE_ROWS));
addEventListener("beforeprint", () => showRows(MAX_PRINTED_ROWS));
applyFilters();
