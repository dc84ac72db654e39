document.querySelectorAll("#cookies button").forEach((button) =>
  button.addEventListener("click", () => document.getElementById("cookies").remove()));

async function draw(widget) {
  const { endpoint, columns } = widget.dataset;
  const data = endpoint
    ? await (await fetch(endpoint)).json()
    : JSON.parse(document.getElementById("__NEXT_DATA__").textContent).props.pageProps;
  const labels = JSON.parse(columns);
  const table = document.createElement("table");
  const head = table.createTHead().insertRow();
  for (const label of Object.values(labels)) {
    head.appendChild(document.createElement("th")).textContent = label;
  }
  const body = table.createTBody();
  for (const item of data.items) {
    const row = body.insertRow();
    for (const key of Object.keys(labels)) row.insertCell().textContent = item[key];
  }
  widget.replaceChildren(table);
}

document.querySelectorAll(".widget").forEach(draw);
