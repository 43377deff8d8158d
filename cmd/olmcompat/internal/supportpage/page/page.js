
// The address and the events

// current is the choice that is shown.
let current;

// A choice that another has made impossible gives way in silence, unless it came from the address.
function render(wanted, fromAddress) {
  current = settle(wanted);
  for (const id of ["unsure", "plan-verdict", "plan", "install"]) show(id);
  const unknown = fromAddress ? current.unknown.join(" ") : "";
  show("unknown", unknown && callout("bad", "This page does not know all that its address asks for.", unknown));
  show("verdict", verdict(current), noteList(verdictNotes(current)));
  byId("names").hidden = true;
  (current.release ? showPlan : showFirstInstall)(current);
  if (!data.ignoresOperand) highlight(current);
  // A link within the page keeps the choice in the address, and adds the section to show.
  for (const { link, id } of sectionLinks) link.hash = new URLSearchParams({ ...chosen(), show: id });
}

// The address holds the choice, so that it can be sent to someone.
function choose(wanted) {
  render(wanted);
  history.replaceState(null, "", `#${new URLSearchParams(chosen())}`);
}

// keptChoices returns the choices that outlast a change of another. A platform to go to that was only the default does not.
const keptChoices = (changed) => ({ ...chosen(), ...(current.isUsualPlatform && changed !== "to-platform" && { "to-platform": undefined }) });

const sectionLinks = [...document.querySelectorAll('a[href^="#"]')].map((link) => ({ link, id: link.hash.slice(1) }));

function showSection(id) {
  if (!sectionLinks.some((link) => link.id === id)) return;
  byId(id).open = true;
  byId(id).querySelector("summary").focus({ preventScroll: true });
  byId(id).scrollIntoView();
}

function readAddress() {
  const address = location.hash.slice(1);
  const wanted = Object.fromEntries(new URLSearchParams(address));
  render(wanted, true);
  showSection(wanted.show ?? address);
}

// Paper has nothing to unfold.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});

for (const block of document.querySelectorAll(".code")) block.append(copyButton(block.firstElementChild));
if (data.versions.length > 0) {
  for (const id of fields) byId(id).addEventListener("change", () => choose(keptChoices(id)));
  for (const mark of marks) {
    mark.addEventListener("click", () => pickMark(mark));
    mark.addEventListener("keydown", moveFocus);
  }
  // A second click leaves the address as it is, so there is no hashchange.
  for (const { link, id } of sectionLinks) link.addEventListener("click", () => link.hash === location.hash && showSection(id));
  addEventListener("hashchange", readAddress);
  byId("guide").hidden = false;
  readAddress();
}
