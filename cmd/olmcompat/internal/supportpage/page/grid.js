
// The grid

const marks = [...document.querySelectorAll("#grid button")];
const placeOf = (mark) => [mark.closest("tr").rowIndex, mark.closest("td").cellIndex];
const operandOf = (mark) => data.versions[placeOf(mark)[1] - 1];
const releaseNamed = (name) => data.releases.find((r) => r.version === name);
// The releases of a row are alike on every platform, and the newest comes first.
const releasesIn = (row) => row.dataset.releases.split(" ");

function makeTabStop(stop) {
  for (const mark of marks) mark.tabIndex = mark === stop ? 0 : -1;
}

function statusOf(release, { runs, listed }, platform) {
  if (release.withdrawn) return "Withdrawn";
  if (!runs) return `Not for ${platform.version}`;
  return listed ? "" : "Not in the catalog";
}

// The page comes with the marks of all platforms together. This leaves those of one, and hollows the others.
function markPlatform(platform) {
  byId("grid-platform").textContent = on(platform);
  for (const row of byId("grid").tBodies[0].rows) {
    const release = releaseNamed(releasesIn(row)[0]);
    row.querySelector(".status").textContent = statusOf(release, supportOf(release, data.versions[0], platform), platform);
    for (const mark of row.querySelectorAll("button")) {
      const operand = operandOf(mark);
      const [kind, label] =
        !works(release, operand, platform) ? ["elsewhere", "on another platform"]
        : release.withdrawn ? ["withdrawn", "withdrawn"]
        : worksUnset(release, operand, platform) ? ["supported", "supported"]
        : ["pinned", `needs ${data.field}`];
      mark.className = `mark ${kind}`;
      mark.ariaLabel = mark.ariaLabel.replace(/: [^:]*$/, () => `: ${label}`);
    }
  }
  byId("legend-elsewhere").hidden = !marks.some((mark) => mark.matches(".elsewhere"));
}

function highlight({ operand, platform, release }) {
  if (platform.label) markPlatform(platform);
  const column = data.versions.indexOf(operand) + 1;
  for (const row of byId("grid").rows) {
    row.classList.toggle("picked", row.rowIndex > 0 && releasesIn(row).includes(release?.version));
    for (const cell of row.cells) cell.classList.toggle("picked", cell.cellIndex === column);
  }
  const picked = document.querySelector("#grid tr.picked td.picked button");
  for (const mark of marks) mark.ariaCurrent = mark === picked ? "true" : null;
  makeTabStop(picked ?? marks[0]);
  const [frame, heading] = [byId("grid").parentElement, byId("grid").rows[0].cells[column]];
  if (!heading) return;
  const [left, right] = [heading.offsetLeft - byId("grid").rows[0].cells[0].offsetWidth, heading.offsetLeft + 2 * heading.offsetWidth - frame.clientWidth];
  frame.scrollLeft = Math.min(left, Math.max(right, frame.scrollLeft));
}

// A mark is a link to its answer.
function pickMark(mark) {
  const operand = operandOf(mark);
  const run = releasesIn(mark.closest("tr"));
  const release = releaseNamed(run.includes(current.release?.version) ? current.release.version : run[0]);
  const stream = mark.matches(".pinned") ? streamsFor(release, operand, current.platform)[0] : undefined;
  choose({ ...keptChoices(), [data.key]: operand.version, release: release.version, stream });
  showAnswer();
}

// An arrow key goes to the nearest mark that way, so the grid is one tab stop.
function moveFocus(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (down === undefined || event.altKey) return;
  event.preventDefault();
  const [row, column] = placeOf(event.target);
  let best;
  let least = Infinity;
  for (const mark of marks) {
    const [r, c] = placeOf(mark);
    const along = (r - row) * down + (c - column) * right;
    const distance = down ? along * 1000 + Math.abs(c - column) : Math.abs(r - row) * 1000 + along;
    if (along > 0 && distance < least) [best, least] = [mark, distance];
  }
  if (!best) return;
  makeTabStop(best);
  best.focus();
  best.scrollIntoView({ block: "nearest", inline: "nearest" });
}
