"use strict";
// This script only looks answers up. Plans and manifests were worked out when the page was made.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const fields = [data.key, "release", "stream", "olm", "to", "strategy"];
const unset = "default";
const title = data.operand.title;

// Children that are strings become text, never markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, label, action) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", () => action(made));
  return made;
}

function copyButton(pre) {
  const made = button("", "Copy", async () => {
    try {
      await navigator.clipboard.writeText(pre.textContent);
      made.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(pre);
      made.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (made.textContent = "Copy"), 2000);
  });
  made.setAttribute("aria-live", "polite");
  return made;
}

function code(text) {
  const pre = element("pre", "", text);
  pre.tabIndex = 0;
  return element("div", "code", pre, copyButton(pre));
}

const callout = (tone, heading, text) => element("p", `callout ${tone}`, element("strong", "", heading), text && ` ${text}`);
const noteList = (notes) => notes.length > 0 && element("ul", "notes", ...notes.map((note) => element("li", "", note)));
const show = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));
const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The picker

function offer(id, options, wanted) {
  byId(id).replaceChildren(...options.map(([value, label]) => new Option(label ?? value, value)));
  byId(id).selectedIndex = Math.max(0, options.findIndex(([value]) => value === wanted));
  return byId(id).value;
}

const streamsFor = (release, operand) => release.streams.filter((s) => s.versions.includes(operand.version)).map((s) => s.name);

// settle fills each list from the choices before it, and returns what is chosen.
function settle(wanted) {
  offer(data.key, data.versions.map((i) => [i.version, i.version + (i.eol ? " (EOL)" : "")]), wanted[data.key]);
  const column = byId(data.key).selectedIndex;
  const operand = data.versions[column];
  const releases = data.releases.map((r) => [r.version, r.version + (r.withdrawn ? " (withdrawn)" : "")]);
  offer("release", [["", "Not installed"], ...releases], wanted.release);
  const release = data.releases[byId("release").selectedIndex - 1];
  const names = !release ? [] : data.installs ? streamsFor(release, operand) : release.streams.map((s) => s.name);
  const stream = offer("stream", [[unset, data.installs ? "Not sure" : "Not set"], ...names.map((name) => [name])], wanted.stream);
  byId("stream").disabled = names.length === 0;
  const targets = data.versions.slice(0, column + 1);
  const to = offer("to", targets.map((i) => [i.version]), targets.some((i) => i.version === wanted.to) ? wanted.to : targets.find((i) => i.channel)?.version);
  for (const id of ["olm", "strategy"]) byId(id).selectedIndex = Math.max(0, [...byId(id).options].findIndex((o) => o.value === wanted[id]));
  return { operand, release, stream, to, olm: byId("olm").selectedIndex, strategy: byId("strategy").selectedIndex };
}

const chosen = () => Object.fromEntries(fields.map((id) => [id, byId(id).value]));

function works({ operand, release, stream }) {
  const streams = streamsFor(release, operand);
  return stream !== unset ? streams.includes(stream) : release.versions.includes(operand.version) || (data.installs && streams.length > 0);
}

const needs = (release) => data.axes.map((axis, i) => `It needs ${axis.title} ${release.with[i] || "(none is listed)"}.`).join(" ");

function verdict(choice) {
  const { operand, release, stream } = choice;
  const others = operand.ranges ? `${title} ${operand.version} works with ${operand.ranges}.` : `No release supports ${title} ${operand.version}${operand.streams.length ? ` with ${data.field} unset` : ""}.`;
  if (!release) return callout("", others);
  if (release.withdrawn) return callout("bad", `${release.version} is withdrawn.`, `${release.note} ${others}`.trim());
  const subject = release.version + (stream === unset ? "" : ` with ${data.field} ${stream}`);
  if (works(choice)) return callout("good", `${subject} supports ${title} ${operand.version}.`, needs(release));
  const streams = streamsFor(release, operand);
  return callout("bad", `${subject} does not support ${title} ${operand.version}.`, streams.length ? `It does with ${data.field} ${streams.join(" or ")}.` : others);
}

function install(choice) {
  const { operand, olm } = choice;
  const head = data.releases.find((r) => r.version === operand.head);
  // A channel promises a line of the operand, and no stream.
  const pinned = choice.stream !== unset && !(data.installs && head && streamsFor(head, operand).includes(choice.stream));
  const fits = choice.release && works(choice);
  const newer = choice.release && data.releases.indexOf(choice.release) < data.releases.indexOf(head);
  const kind = olm ? "ClusterExtension" : "Subscription";
  if (operand.follow && !newer && !(pinned && fits)) {
    return [
      element("h3", "", "Follow channel ", element("code", "", operand.channel)),
      element("p", "soft", `It holds only releases that support ${title} ${operand.version}, and ends at ${operand.head}. Your ${kind}:`),
      code(operand.follow[olm]),
    ];
  }
  const release = fits || streamsFor(choice.release ?? { streams: [] }, operand).length ? choice.release : newestFor(operand);
  if (!release?.stay || (choice.release && data.releases.indexOf(release) > data.releases.indexOf(choice.release))) {
    return operand.follow ? [element("p", "soft", "Its channel is ", element("code", "", operand.channel), ", but OLM never goes back to an older release.")] : [];
  }
  const pin = !release.versions.includes(operand.version) && `, and set ${data.field} to ${streamsFor(release, operand).join(" or ")}`;
  return [
    element("h3", "", `Stay on ${release.version}`),
    element("p", "soft", `No channel promises to keep this working, so ${olm ? "pin the version" : "use manual approval"}`, pin, `. Your ${kind}:`),
    code(release.stay[olm]),
  ];
}

const newestFor = (operand) => data.releases.find((r) => (operand.operators.length ? operand : operand.streams[0])?.operators.includes(r.version));

// The plan

function expand(place) {
  const value = data.plans.pool[place];
  return Array.isArray(value) ? value.map(expand) : value;
}

function step([, heading, state, unsupported, notes, tasks], number) {
  const summary = element("summary", "",
    element("span", "number", number), element("span", "title", heading), unsupported && element("span", "tag bad", "Unsupported"),
    state && element("span", "state", state), ...notes.map((note) => element("span", "note", note)));
  const body = tasks.flatMap(([text, commands]) => [element("p", "", text), commands.length > 0 && code(commands.join("\n"))]);
  return element("li", unsupported && "unsupported", element("details", "", summary, ...body));
}

function toggleCommands(toggle) {
  const open = toggle.textContent.startsWith("Show");
  for (const details of byId("plan").querySelectorAll("details")) details.open = open;
  toggle.textContent = open ? "Hide all commands" : "Show all commands";
}

function showPlan({ operand, release, stream, to, olm, strategy }) {
  if (!release) {
    show("plan-verdict", element("p", "soft", `Pick your release, here or in the grid, to see a route to a newer ${title}.`));
    return show("plan");
  }
  const books = data.plans.byOrigin[`${operand.version} ${release.version} ${stream}`];
  if (!books) {
    const words = ["olmcompat", "plan", "--operator", release.version, "--with", `${data.operand.name}=${operand.version}`, "--to", `${data.operand.name}=${to}`,
      "--version", stream, "--strategy", byId("strategy").value, "--olm", byId("olm").value];
    show("plan-verdict", callout("", "This page holds no plan from here.", "Run this with the operator's matrix to get one."));
    return show("plan", code(words.map(quote).join(" ")));
  }
  const [safe, text, notes, sections] = expand(books[(byId("to").selectedIndex * byId("strategy").length + strategy) * 2 + olm]);
  const steps = [];
  for (let rest = sections, number = 0; rest.length > 0; rest = rest[1]) steps.push(step(rest[0], rest[0][0] && String(++number)));
  show("plan-verdict", callout(safe ? "good" : "bad", text));
  show("plan", noteList(notes), element("ol", "steps", ...steps), steps.length > 0 && button("link", "Show all commands", toggleCommands));
}

// The grid

const marks = [...document.querySelectorAll("#grid button")];
const placeOf = (mark) => [mark.closest("tr").rowIndex, mark.closest("td").cellIndex];

function makeTabStop(stop) {
  for (const mark of marks) mark.tabIndex = mark === stop ? 0 : -1;
}

function highlight({ operand, release }) {
  const column = data.versions.indexOf(operand) + 1;
  for (const row of byId("grid").rows) {
    row.classList.toggle("picked", (row.dataset.releases ?? "").split(" ").includes(release?.version));
    for (const cell of row.cells) cell.classList.toggle("picked", cell.cellIndex === column);
  }
  const current = document.querySelector("#grid tr.picked td.picked button");
  for (const mark of marks) mark.ariaCurrent = mark === current ? "true" : null;
  makeTabStop(current ?? marks[0]);
  const [frame, heading] = [byId("grid").parentElement, byId("grid").rows[0].cells[column]];
  const [left, right] = [heading.offsetLeft - byId("grid").rows[0].cells[0].offsetWidth, heading.offsetLeft + 2 * heading.offsetWidth - frame.clientWidth];
  frame.scrollLeft = Math.min(left, Math.max(right, frame.scrollLeft));
}

function pickMark(mark) {
  const operand = data.versions[placeOf(mark)[1] - 1];
  const run = mark.closest("tr").dataset.releases.split(" ");
  const release = data.releases.find((r) => r.version === (run.includes(byId("release").value) ? byId("release").value : run[0]));
  const stream = mark.classList.contains("pinned") ? streamsFor(release, operand)[0] : unset;
  choose({ ...chosen(), [data.key]: operand.version, release: release.version, stream });
  byId("verdict").scrollIntoView({ block: "nearest" });
}

// An arrow key goes to the nearest mark that way, so the grid is one tab stop.
function moveFocus(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (down === undefined || event.altKey) return;
  event.preventDefault();
  const [row, column] = placeOf(event.target);
  let nearest;
  let least = Infinity;
  for (const mark of marks) {
    const [r, c] = placeOf(mark);
    const along = (r - row) * down + (c - column) * right;
    const distance = down ? along * 1000 + Math.abs(c - column) : Math.abs(r - row) * 1000 + along;
    if (along > 0 && distance < least) [nearest, least] = [mark, distance];
  }
  if (!nearest) return;
  makeTabStop(nearest);
  nearest.focus();
}

function render(wanted) {
  const choice = settle(wanted);
  show("verdict", verdict(choice));
  show("install", noteList([...(choice.operand.eol ? [`${title} ${choice.operand.version} has reached its end of life.`] : []), ...choice.operand.notes]), ...install(choice));
  showPlan(choice);
  highlight(choice);
}

// The address holds the choice, so that it can be sent to someone.
function choose(wanted) {
  render(wanted);
  history.replaceState(null, "", `#${new URLSearchParams(chosen())}`);
}

function readAddress() {
  render({ [data.key]: data.versions.find((i) => i.channel)?.version, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });
}

for (const block of document.querySelectorAll(".code")) block.append(copyButton(block.firstElementChild));
if (data.versions.length > 0) {
  for (const id of fields) byId(id).addEventListener("change", () => choose(chosen()));
  for (const mark of marks) {
    mark.addEventListener("click", () => pickMark(mark));
    mark.addEventListener("keydown", moveFocus);
  }
  addEventListener("hashchange", readAddress);
  byId("guide").hidden = false;
  readAddress();
}
