// This script shows the answer for what the reader picks. It follows plans.js, which defines data and plans.
const byId = (id) => document.getElementById(id);
const fields = [data.key, "olm", "release", "channel", "stream", "to", "strategy"];
const [unset, unsure] = ["default", ""];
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
  return element("div", "code", pre, copyButton(pre));
}

const callout = (tone, heading, text) => element("p", `callout ${tone}`, element("strong", "", heading), text && ` ${text}`);
const noteList = (notes) => notes.length > 0 && element("ul", "notes", ...notes.map((note) => element("li", "", note)));
const show = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));
const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The picker

// A value is also found as people type it: 1.24 for v1.24.3, and 2.30.0 for 2.30.
function match(options, wanted) {
  const plain = (text) => text.toLowerCase().replace(/^v(?=\d+\.)/, "");
  const tests = [(value) => value === wanted, (value) => plain(value) === plain(wanted), (value) => plain(value) === `${plain(wanted)}.0`];
  return tests.flatMap((test) => options.filter(test))[0];
}

const lineOf = (options, wanted) => match(options, wanted) ?? (/[.-]/.test(wanted) ? lineOf(options, wanted.replace(/[.-][^.-]*$/, "")) : undefined);
const streamsFor = (release, operand) => release.streams.filter((s) => s.includes(operand.version, 1)).map(([name]) => name);

// settle fills each list from the choices before it, and returns what is chosen, and what was wanted but is not on offer.
function settle(wanted) {
  const unknown = [];
  function offer(id, options, { usual, shown = true, find = match } = {}) {
    const list = byId(id);
    if (options) list.replaceChildren(...options.map(([value, label]) => new Option(label ?? value, value)));
    const found = find([...list.options].map((o) => o.value), (wanted[id] ?? "").trim());
    list.value = (wanted[id] === undefined ? undefined : found) ?? usual ?? list.options[0].value;
    list.parentElement.hidden = !shown;
    if (wanted[id] && found === undefined && shown) unknown.push(`“${wanted[id]}” is not on offer for ${list.parentElement.firstChild.data.trim()}, so this is for ${list.selectedOptions[0].text}.`);
    return list.value;
  }
  const usual = data.versions.find((v) => v.version === data.usual);
  offer(data.key, data.versions.map((v) => [v.version, v.version + (v.eol ? " (EOL)" : "")]), { usual: usual?.version, find: lineOf });
  const operand = data.versions[byId(data.key).selectedIndex];
  offer("olm");
  offer("release", [["", "Not installed"], ...data.releases.map((r) => [r.version, r.version + (r.withdrawn ? " (withdrawn)" : "")])]);
  const release = data.releases[byId("release").selectedIndex - 1];
  const shown = Boolean(release);
  const channel = offer("channel", (release ?? data.releases[0]).channels.map((name) => [name]), { shown });
  const names = !release || !data.streams ? [] : data.installs ? streamsFor(release, operand) : release.streams.map(([name]) => name);
  const streams = [...(release?.canUnset || !names.length ? [[unset, "Not set"]] : []), ...(names.length ? [[unsure, "Not sure"]] : []), ...names.map((name) => [name])];
  const stream = offer("stream", streams, { usual: !names.length || !data.installs ? unset : names.length > 1 || release.canUnset ? unsure : names[0], shown: names.length > 0 });
  const targets = data.versions.slice(0, byId(data.key).selectedIndex + 1);
  const to = offer("to", targets.map((v) => [v.version]), { usual: (targets.includes(usual) ? usual : operand).version, shown, find: lineOf });
  offer("strategy", null, { shown: shown && byId("strategy").length > 1 });
  return { operand, release, channel, stream, to, olm: byId("olm").selectedIndex, strategy: byId("strategy").selectedIndex, unknown };
}

const chosen = () => Object.fromEntries(fields.filter((id) => !byId(id).parentElement.hidden).map((id) => [id, byId(id).value]));
const needs = (release) => data.axes.map((axis, i) => `It needs ${axis.title} ${release.with[i].replaceAll("..", "–") || "(none is listed)"}.`).join(" ");

function verdict({ operand, release, stream }) {
  const subject = `${title} ${operand.version}`;
  const others = operand.ranges ? `${subject} works with ${operand.ranges}.` : `No release supports ${subject}${operand.install.length ? ` with ${data.field} unset` : ""}.`;
  if (!release) return callout("", others);
  if (release.withdrawn) return callout("bad", `${release.version} is withdrawn.`, `${release.note} ${others}`.trim());
  const streams = streamsFor(release, operand);
  const byDefault = release.versions.includes(operand.version) || (data.installs && streams.length > 0);
  const ways = [byDefault && !data.installs && "unset", ...streams].filter(Boolean);
  if (stream === unsure && ways.length) return callout("", `${release.version} supports ${subject} if your ${data.field} is ${ways.length > 1 ? "one of these: " : ""}${ways.join(", ")}.`, needs(release));
  const who = release.version + ([unset, unsure].includes(stream) ? "" : ` with ${data.field} ${stream}`);
  if (stream === unset ? byDefault : streams.includes(stream)) return callout("good", `${who} supports ${subject}.`, needs(release));
  const hint = byDefault ? `Unset ${data.field}, and it does.` : streams.length ? `It does with ${data.field} ${streams.join(" or ")}.` : release.ranges ? `It supports ${title} ${release.ranges}.` : others;
  return callout("bad", `${who} does not support ${subject}.`, hint);
}

const kindOf = (olm) => (olm ? "ClusterExtension" : "Subscription");

function showFirstInstall({ operand, olm }) {
  const [heading, advice, manifest] = operand.install[olm] ?? [];
  show("install", heading && element("h3", "", heading), advice && element("p", "soft", advice, manifest && ` Your ${kindOf(olm)}:`), manifest && code(manifest),
    element("p", "soft", "If it is installed already, pick your release to get an upgrade plan."));
}

// The plan

const taskList = (tasks) => tasks.flatMap(([text, commands]) => [element("p", "", text), commands.length > 0 && code(commands.join("\n"))]);

function step({ title: heading, state, unsupported, notes, tasks }, number) {
  const summary = element("summary", "",
    element("span", "number", number), element("span", "title", heading), unsupported && element("span", "tag bad", "Unsupported"),
    state && element("span", "state", state), ...notes.map((note) => element("span", "note", note)));
  return element("li", unsupported && "unsupported", element("details", "", summary, ...taskList(tasks)));
}

function toggleCommands(toggle) {
  const open = toggle.textContent.startsWith("Show");
  for (const details of byId("plan").querySelectorAll("details")) details.open = open;
  toggle.textContent = open ? "Hide all commands" : "Show all commands";
}

function showPlan({ operand, release, channel, stream, to, olm, strategy }) {
  const from = { operand: operand.version, platform: data.platform, release: release.version };
  if (stream === unsure) {
    const { stream: surest, tasks: [find, offer, ...set] } = plans.unknownStream(from, byId("strategy").value) ?? { stream: unset, tasks: [] };
    show("unsure", ...taskList(find ? [find] : []), offer && element("details", "", element("summary", "", offer[0]), ...taskList(set)));
    stream = surest;
  }
  const plan = plans.find({ ...from, stream, channel }, { operand: to, platform: data.platform }, byId("strategy").value, byId("olm").value);
  if (!plan) {
    const words = ["olmcompat", "plan", "--operator", release.version, "--with", `${data.operand.name}=${operand.version}`, "--to", `${data.operand.name}=${to}`,
      "--channel", channel, "--version", stream, "--strategy", byId("strategy").value, "--olm", byId("olm").value];
    show("plan-verdict", callout("", "This page holds no plan from here.", "Run this with the operator's matrix to get one."));
    return show("plan", code(words.map(quote).join(" ")));
  }
  const { safe, verdict: text, notes, manifest } = plan;
  const steps = [];
  let done = 0;
  for (const section of plan.sections) {
    steps.push(step(section, section.steps > 0 ? String(done + 1) : ""));
    done += section.steps;
  }
  show("plan-verdict", element("h3", "", `Your plan to ${title} ${to}`), callout(safe ? "good" : "bad", text));
  show("plan", noteList(notes), element("ol", "steps", ...steps), steps.length > 0 && button("link", "Show all commands", toggleCommands));
  show("install", manifest && element("details", "", element("summary", "", `Your ${kindOf(olm)} at the end of the plan`), code(manifest)));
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
  if (!heading) return;
  const [left, right] = [heading.offsetLeft - byId("grid").rows[0].cells[0].offsetWidth, heading.offsetLeft + 2 * heading.offsetWidth - frame.clientWidth];
  frame.scrollLeft = Math.min(left, Math.max(right, frame.scrollLeft));
}

function pickMark(mark) {
  const operand = data.versions[placeOf(mark)[1] - 1];
  const run = mark.closest("tr").dataset.releases.split(" ");
  const release = data.releases.find((r) => r.version === (run.includes(byId("release").value) ? byId("release").value : run[0]));
  const stream = mark.classList.contains("pinned") ? streamsFor(release, operand)[0] : undefined;
  choose({ ...chosen(), [data.key]: operand.version, release: release.version, stream });
  // A mark is a link to its answer, so the focus goes where the eye does.
  byId("answer-title").focus({ preventScroll: true });
  byId("answer-title").scrollIntoView();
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
  nearest.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// A choice that another has made impossible gives way in silence, unless it came from the address.
function render(wanted, fromAddress) {
  const choice = settle(wanted);
  const { operand, release, unknown } = choice;
  for (const id of ["unsure", "plan-verdict", "plan", "install"]) show(id);
  show("unknown", fromAddress && unknown.length > 0 && callout("bad", "This page does not know all that its address asks for.", unknown.join(" ")));
  show("verdict", verdict(choice), noteList([...(operand.eol ? [`${title} ${operand.version} has reached its end of life.`] : []), ...operand.notes]));
  byId("names").hidden = !release;
  (release ? showPlan : showFirstInstall)(choice);
  highlight(choice);
}

// The address holds the choice, so that it can be sent to someone.
function choose(wanted) {
  render(wanted);
  history.replaceState(null, "", `#${new URLSearchParams(chosen())}`);
}

function readAddress(event) {
  if (event && !location.hash.includes("=")) return; // it is a link within the page
  render(Object.fromEntries(new URLSearchParams(location.hash.slice(1))), true);
}

// Paper has nothing to unfold.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});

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
