
// The verdict

const needs = (release) =>
  data.axes.flatMap((axis, i) => (release.with[i] === "any" ? [] : `It needs ${axis.title} ${release.with[i]}.`)).join(" ");

// describePlatforms writes platforms as ranges, such as "OpenShift 4.17–4.18 and Kubernetes 1.28".
function describePlatforms(platforms) {
  const runs = [];
  for (const platform of platforms) {
    const run = runs.at(-1);
    if (run && fromHereOn(run.at(-1))[1] === platform) run.push(platform);
    else runs.push([platform]);
  }
  const describe = (run) => (run.length > 1 ? `${nameOf(run[0])}–${run.at(-1).version}` : run[0].label);
  return new Intl.ListFormat("en").format(runs.map(describe));
}

// whatWorks says which releases work with a version of the operand on a platform, and what else would help.
function whatWorks(operand, platform) {
  if (isBeyondMatrix(platform)) return ["This page does not say which releases work on your platform.", ""];
  const subject = subjectOf(operand, platform);
  const { ranges, pinned } = offerFor(operand, platform);
  if (ranges) return [`${subject} works with ${ranges}.`, pinned && `With ${data.field} set, it also works with ${pinned}.`];
  if (pinned) return [`${subject} works with ${pinned} if you set ${data.field}.`, ""];
  const elsewhere = data.platforms.filter((p) => offerFor(operand, p).offered);
  return [`No release in the catalog supports ${subject}.`, elsewhere.length > 0 ? `There is one for ${describePlatforms(elsewhere)}.` : ""];
}

function whyNot({ operand, platform, release }, byDefault, streams) {
  const { runs, ranges } = supportOf(release, operand, platform);
  if (byDefault) return `Unset ${data.field}, and it does.`;
  if (streams.length > 0) return `It does with ${data.field} ${streams.join(" or ")}.`;
  if (!runs) return needs(release);
  return ranges ? `It supports ${title} ${ranges}${works(release, operand) ? " there" : ""}.` : whatWorks(operand, platform)[0];
}

function verdict(choice) {
  const { operand, platform, release, stream } = choice;
  if (!release) return callout(offerFor(operand, platform).offered ? "" : "bad", ...whatWorks(operand, platform));
  if (release.withdrawn) return callout("bad", `${release.version} is withdrawn.`, `${release.note} ${whatWorks(operand, platform)[0]}`.trim());
  if (isBeyondMatrix(platform)) return callout("", ...whatWorks(operand, platform));
  const subject = subjectOf(operand, platform);
  const streams = streamsFor(release, operand, platform);
  const byDefault = worksUnset(release, operand, platform) || (data.installs && streams.length > 0);
  const ways = [byDefault && !data.installs && "unset", ...streams].filter(Boolean);
  if (stream === unsure && ways.length > 0) {
    return callout("", `${release.version} supports ${subject} if your ${data.field} is ${ways.length > 1 ? "one of these: " : ""}${ways.join(", ")}.`, needs(release));
  }
  const who = release.version + ([unset, unsure].includes(stream) ? "" : ` with ${data.field} ${stream}`);
  if (stream === unset ? byDefault : streams.includes(stream)) return callout("good", `${who} supports ${subject}.`, needs(release));
  return callout("bad", `${who} does not support ${subject}.`, whyNot(choice, byDefault, streams));
}

function verdictNotes({ operand, platform, release }) {
  const { notes, offered } = offerFor(operand, platform);
  const support = release && supportOf(release, operand, platform);
  const isUnlisted = support && support.runs && !support.listed && !release.withdrawn;
  const onlyPrereleases = !release && offered && !data.releases.some((r) => !r.prerelease && works(r, operand, platform));
  return [
    operand.life,
    release?.life,
    isUnlisted && `Your catalog does not have ${release.version}, so it cannot be installed again.`,
    onlyPrereleases && `Only a prerelease supports ${subjectOf(operand, platform)} so far.`,
    platform.orNewer && `This answer is for ${nameOf(platform)}. Later versions are allowed, but not known to be tested.`,
    platform.target && `On ${nameOf(platform)}, use the catalog for ${platform.target}.`,
    ...notes,
  ].filter(Boolean);
}
