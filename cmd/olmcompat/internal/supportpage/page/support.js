
// These look up what works where. An operand, a release and a platform are each an entry of data's list of them.

const title = data.operand.title;
const offerFor = (operand, platform) => data.offers[platform.offers[data.versions.indexOf(operand)]];

// supportOf says what a release supports on a platform or, without one, anywhere.
// The operand matters only where it is itself the platform, and so picks the catalog.
function supportOf(release, operand, platform) {
  if (!platform) return data.supports[release.anywhere];
  return data.supports[data.views[platform.views[data.versions.indexOf(operand)]][data.releases.indexOf(release)]];
}

const streamsFor = (release, operand, platform) =>
  supportOf(release, operand, platform).streams.filter((s) => s.includes(operand.version, 1)).map(([name]) => name);
const worksUnset = (release, operand, platform) => supportOf(release, operand, platform).versions.includes(operand.version);
const works = (release, operand, platform) => worksUnset(release, operand, platform) || streamsFor(release, operand, platform).length > 0;

// sameKind returns the platforms between which a cluster can be upgraded, oldest first.
const sameKind = (platform) => (platform.kind ? data.platforms.filter((p) => p.kind === platform.kind) : [platform]);
const fromHereOn = (platform) => sameKind(platform).slice(sameKind(platform).indexOf(platform));
const nameOf = (platform) => (platform.kind ? `${platform.title} ${platform.version}` : platform.label);
const on = (platform) => (platform.kind ? ` on ${nameOf(platform)}` : "");
const subjectOf = (operand, platform) => (data.ignoresOperand ? nameOf(platform) : `${title} ${operand.version}${on(platform)}`);
// If the matrix limits only platforms, it says nothing about one that has no version, such as "Not OpenShift".
const isBeyondMatrix = (platform) => data.ignoresOperand && !platform.kind;

// nearest returns the closest items that pass a test, one on each side of the given item.
function nearest(items, item, test) {
  const at = items.indexOf(item);
  return [items.slice(0, at).findLast(test), items.slice(at + 1).find(test)].filter(Boolean);
}
