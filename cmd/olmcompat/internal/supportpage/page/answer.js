
// The first install, and the plan

const kindOf = (olm) => (olm === "v1" ? "ClusterExtension" : "Subscription");

// pickButtons returns a button for each pair of a label and the choices that it changes.
function pickButtons(pairs) {
  const pick = (changes) => () => {
    choose({ ...chosen(), stream: undefined, "to-platform": undefined, ...changes });
    showAnswer();
  };
  return pairs.length > 0 && element("p", "choices", ...pairs.map(([label, changes]) => button("", label, pick(changes))));
}

// The focus goes where the eye does.
function showAnswer() {
  byId("answer-title").focus({ preventScroll: true });
  byId("answer-title").scrollIntoView();
}

// nearbyChoices offers the nearest versions of the operand, and the nearest platforms, that pass a test.
function nearbyChoices(operand, platform, fits) {
  return [
    ...nearest(data.versions, operand, (v) => fits(v, platform)).reverse().map((v) => [`${title} ${v.version}`, { [data.key]: v.version }]),
    ...nearest(sameKind(platform), platform, (p) => fits(operand, p)).map((p) => [p.label, { platform: p.key }]),
  ];
}

function showFirstInstall({ operand, platform, olm }) {
  const [best, ...others] = (offerFor(operand, platform).install[olm] ?? []).map((index) => data.guides[index]);
  const tasks = (guide) => guide.tasks.flatMap((task) => [element("p", "soft", task.text), task.code && code(task.code)]);
  const hint = element("p", "soft", "If it is installed already, pick your release to get an upgrade plan.");
  if (!best) {
    const nearby = pickButtons(nearbyChoices(operand, platform, (v, p) => offerFor(v, p).offered));
    return show("install", nearby && element("p", "", "These are the nearest for which there is a release:"), nearby, hint);
  }
  const alternative = (guide) => element("details", "", element("summary", "", guide.heading), ...tasks(guide));
  show("install", element("h3", "", best.heading), ...tasks(best), ...others.map(alternative), hint);
}

// A note cannot send its reader to a list that is hidden.
const reword = (text) => (isShown("stream") ? text : text.replace(data.streamHint, "this plan may not suit your cluster."));
const taskList = (tasks) => tasks.flatMap(([text, commands]) => [element("p", "", reword(text)), commands.length > 0 && code(commands.join("\n"))]);

function step(section, number) {
  const summary = element("summary", "",
    element("span", "number", number),
    element("span", "title", section.title),
    section.unsupported && element("span", "tag bad", "Unsupported"),
    ...section.warnings.map((warning) => element("span", "tag warn", warning)),
    section.state && element("span", "state", section.state),
    ...section.notes.map((note) => element("span", "note", reword(note))));
  return element("li", section.unsupported && "unsupported", element("details", "", summary, ...taskList(section.tasks)));
}

function toggleCommands(toggle) {
  const open = toggle.textContent.startsWith("Show");
  for (const details of byId("plan").querySelectorAll("details")) details.open = open;
  toggle.textContent = open ? "Hide all commands" : "Show all commands";
}

// showUnknownStream helps a reader who does not know their stream.
function showUnknownStream(from, strategy) {
  const [find, offer, ...set] = plans.unknownStream(from, strategy)?.tasks ?? [];
  show("unsure", ...taskList(find ? [find] : []), offer && element("details", "", element("summary", "", offer[0]), ...taskList(set)));
}

function showNoPlan({ operand, platform, release }) {
  const isSound = (r) => !r.withdrawn && !r.prerelease && works(r, operand, platform);
  const nearby = pickButtons([
    ...nearest(data.releases, release, isSound).reverse().map((r) => [`Release ${r.version}`, { release: r.version }]),
    ...nearbyChoices(operand, platform, (v, p) => works(release, v, p)),
  ]);
  show("plan-verdict", callout("", "This page has no plan from here.", nearby && "Each of these is the nearest supported choice. Pick one to see its plan."));
  show("plan", nearby);
}

function showPlan(choice) {
  const { from, to, toPlatform, olm, strategy } = choice;
  if (isBeyondMatrix(toPlatform)) return; // There is no version to go to.
  if (choice.stream === unsure) showUnknownStream(from, strategy);
  const plan = plans.find(from, { operand: to.version, platform: toPlatform.key }, strategy, olm);
  byId("names").hidden = !plan;
  if (!plan) return showNoPlan(choice);
  const steps = [];
  let done = 0;
  for (const section of plan.sections) {
    steps.push(step(section, section.steps > 0 ? String(done + 1) : ""));
    done += section.steps;
  }
  show("plan-verdict", element("h3", "", `Your plan to ${subjectOf(to, toPlatform)}`), callout(plan.safe ? "good" : "bad", plan.verdict));
  show("plan", noteList(plan.notes.map(reword)), element("ol", "steps", ...steps), steps.length > 0 && button("link", "Show all commands", toggleCommands));
  show("install", plan.manifest && element("details", "", element("summary", "", `Your ${kindOf(olm)} at the end of the plan`), code(plan.manifest)));
}
