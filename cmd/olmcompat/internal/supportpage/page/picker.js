
// The picker

const fields = [data.key, "platform", "olm", "release", "stream", "channel", "to", "to-platform", "strategy"];
const [unset, unsure] = ["default", ""];

// A value is also found as people type it: 1.24 for v1.24.3, and 2.30.0 for 2.30.
function match(options, wanted) {
  const plain = (text) => text.toLowerCase().replace(/^v(?=\d+\.)/, "");
  const tests = [(value) => value === wanted, (value) => plain(value) === plain(wanted), (value) => plain(value) === `${plain(wanted)}.0`];
  return tests.flatMap((test) => options.filter(test))[0];
}

const lineOf = (options, wanted) => match(options, wanted) ?? (/[.-]/.test(wanted) ? lineOf(options, wanted.replace(/[.-][^.-]*$/, "")) : undefined);

const isShown = (id) => !byId(id).parentElement.hidden;
const chosen = () => Object.fromEntries(fields.filter(isShown).map((id) => [id, byId(id).value]));

// fill puts options, each a value and a label, in a list, and selects the wanted one or else the usual one.
// It adds a sentence to unknown if what is wanted is not on offer.
function fill({ wanted, unknown }, id, options, { usual, shown = true, find = match } = {}) {
  const list = byId(id);
  if (options) list.replaceChildren(...options.map(([value, label]) => new Option(label ?? value, value)));
  const found = find([...list.options].map((o) => o.value), (wanted[id] ?? "").trim());
  list.value = (wanted[id] === undefined ? undefined : found) ?? usual ?? list.options[0].value;
  list.parentElement.hidden = !shown;
  if (wanted[id] && found === undefined && shown) {
    unknown.push(`“${wanted[id]}” is not on offer for ${list.parentElement.firstChild.data.trim()}, so this is for ${list.selectedOptions[0].text}.`);
  }
  return list.value;
}

function fillPlatforms(request, id, platforms, usual, shown) {
  const kinds = [...new Set(platforms.map((p) => p.kind))];
  const listed = kinds.flatMap((kind) => platforms.filter((p) => p.kind === kind).reverse());
  const key = fill(request, id, listed.map((p) => [p.key, p.label]), { usual: usual.key, shown, find: lineOf });
  return platforms.find((p) => p.key === key);
}

// A reader who names no platform is taken to run the newest on which their choice works, as the plan command assumes.
function likelyPlatform(operand, release) {
  const usual = data.platforms.find((p) => p.key === data.usualPlatform);
  const fits = (p) => (release ? works(release, operand, p) : offerFor(operand, p).offered);
  return sameKind(usual).findLast(fits) ?? usual;
}

// A plan can lead to a stream or a channel that its release is not listed with, and the reader can pick those too.
const withChoices = (names, field, { from, strategy, olm }) => [...new Set([...names, ...(from ? plans.choices(from, field, strategy, olm) : [])])];

function fillStreams(request, operand, release, start) {
  const all = () => supportOf(release).streams.map(([name]) => name);
  const own = !release || !data.streams ? [] : data.installs ? streamsFor(release, operand) : all();
  const names = withChoices(own, "stream", start).filter((name) => name !== unset);
  const options = [
    ...(release?.canUnset || !own.length ? [[unset, "Not set"]] : []),
    ...(own.length ? [[unsure, "Not sure"]] : []),
    ...names.map((name) => [name]),
  ];
  const usual = !own.length || !data.installs ? unset : own.length > 1 || release.canUnset ? unsure : own[0];
  return fill(request, "stream", options, { usual, shown: names.length > 0 });
}

// goalsFrom returns, for each version of the operand that a reader can go to, the platforms that offer it.
// Neither is older than the reader's own. The page of a long history has no plans to the furthest.
function goalsFrom(operand, platform, { from, strategy, olm }) {
  const goalsWhere = (test) => data.versions.slice(0, data.versions.indexOf(operand) + 1)
    .map((to) => ({ to, platforms: fromHereOn(platform).filter((p) => offerFor(to, p).offered && test(to, p)) }))
    .filter((goal) => goal.platforms.length > 0);
  const hasPlan = (to, p) => from && plans.has(from, { operand: to.version, platform: p.key }, strategy, olm);
  return [goalsWhere(hasPlan), goalsWhere(() => true)].find((goals) => goals.length > 0) ?? [{ to: operand, platforms: [platform] }];
}

function fillGoal(request, operand, platform, start) {
  const goals = goalsFrom(operand, platform, start);
  const shown = Boolean(start.from);
  const usualAt = data.versions.findIndex((v) => v.version === data.usual);
  const usual = goals.find((goal) => data.versions.indexOf(goal.to) >= usualAt) ?? goals.at(-1);
  fill(request, "to", goals.map((goal) => [goal.to.version]), { usual: usual.to.version, shown: shown && !data.ignoresOperand, find: lineOf });
  const { to, platforms } = goals[byId("to").selectedIndex];
  // A reader who comes for the operand wants to upgrade the platform as little as they can.
  const usualPlatform = platforms.at(data.ignoresOperand ? -1 : 0);
  const toPlatform = fillPlatforms(request, "to-platform", platforms, usualPlatform, shown && sameKind(platform).length > 1);
  return { to, toPlatform, isUsualPlatform: toPlatform === usualPlatform };
}

// settle fills each list from the choices before it. It returns what is chosen, and what was wanted but is not on offer.
// Its field "from" is where the plan starts, and is undefined if nothing is installed.
function settle(wanted) {
  const request = { wanted, unknown: [] };
  fill(request, data.key, data.versions.map((v) => [v.version, v.version + (v.eol ? " (EOL)" : "")]), { usual: data.usual || undefined, shown: !data.ignoresOperand, find: lineOf });
  const operand = data.versions[byId(data.key).selectedIndex];
  fill(request, "release", [["", "Not installed"], ...data.releases.map((r) => [r.version, r.version + (r.withdrawn ? " (withdrawn)" : "")])]);
  const release = data.releases[byId("release").selectedIndex - 1];
  const platform = fillPlatforms(request, "platform", data.platforms, likelyPlatform(operand, release), data.platforms.length > 1);
  // Without a platform beside the operand, the release has a row to itself.
  byId("release").parentElement.classList.toggle("wide", !isShown("platform"));

  const shown = Boolean(release);
  const from = release && { operand: operand.version, platform: platform.key, release: release.version };
  const olm = fill(request, "olm", [["v0", "v0 (classic)"], ...(offerFor(operand, platform).hasV1 ? [["v1"]] : [])]);
  const strategy = fill(request, "strategy", null, { shown: shown && byId("strategy").length > 1 });
  const start = { from, strategy, olm };
  const stream = fillStreams(request, operand, release, start);
  if (from) from.stream = stream === unsure ? (plans.unknownStream(from, strategy)?.stream ?? unset) : stream;
  const channels = withChoices(supportOf(release ?? data.releases[0], operand, platform).channels, "channel", start);
  const channel = fill(request, "channel", channels.map((name) => [name]), { shown });
  if (from) from.channel = channel;
  return { operand, platform, release, stream, ...start, ...fillGoal(request, operand, platform, start), unknown: request.unknown };
}
