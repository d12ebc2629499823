// The page reads well without this. It adds zooming the timeline, and sorting a table by a click on a heading.
for (const zoom of document.querySelectorAll(".zoom")) {
  const scroll = zoom.nextElementSibling;
  zoom.hidden = false;
  zoom.querySelector("input").addEventListener("input", (event) => {
    const middle = (scroll.scrollLeft + scroll.clientWidth / 2) / scroll.scrollWidth;
    scroll.firstElementChild.style.width = 100 * 2 ** event.target.value + "%";
    scroll.scrollLeft = middle * scroll.scrollWidth - scroll.clientWidth / 2;
  });
}

for (const heading of document.querySelectorAll("th")) {
  const isNumber = heading.classList.contains("number");
  const sort = () => {
    const order = heading.getAttribute("aria-sort");
    const ascending = order ? order === "descending" : !isNumber;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    const value = (row) => Number(cell(row).dataset.value ?? -Number.MAX_VALUE);
    const compare = (one, other) =>
      isNumber ? value(one) - value(other) : cell(one).textContent.localeCompare(cell(other).textContent);
    body.append(...[...body.rows].sort((one, other) => (ascending ? compare(one, other) : compare(other, one))));
  };
  heading.tabIndex = 0;
  heading.addEventListener("click", sort);
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sort());
}
