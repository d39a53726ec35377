// How builds are told: their branch, their upstream commits, and what differs in how they were made.

/** Which colour and shape a build's points have: 0 for a build that is not one branch's own. */
function branchStyle(build) {
  const own = site.branches.length > 1 && build.branches.length === 1;
  return own ? 1 + (site.branches.indexOf(build.branches[0]) % 3) : 0;
}

function branchWords(build) {
  if (build.branches.length === 2 && site.branches.length === 2) return "both branches";
  return build.branches.join(", ") || "no branch";
}

/** The one commit that brought a change, or else the range that holds it. */
function upstreamLink(before, after, candidates) {
  if (!site.commitUrl || !after.upstream) return null;
  const isOneCommit = candidates === 1 && after.name === after.upstream;
  if (isOneCommit || !site.rangeUrl || !before.upstream || before.upstream === after.upstream) {
    return h("a", { href: site.commitUrl + after.upstream }, `Upstream commit ${after.upstream.slice(0, 8)} ↗`);
  }
  const range = `${before.upstream.slice(0, 8)}…${after.upstream.slice(0, 8)}`;
  const link = (from, to, text) => h("a", { href: `${site.rangeUrl}${from.upstream}...${to.upstream}` }, `${text} ↗`);
  // A release is cut on a side branch, whose commits the next one may lack.
  const hasOwnSide = before.name !== before.upstream;
  return joined([link(before, after, `Upstream commits ${range}`), hasOwnSide && link(after, before, `Only in ${before.label}`)], " · ");
}

/** What differs in how the two were built, if that was published for them. */
function buildChanges(before, after) {
  return chips(after.differences?.[before.index]);
}

/** A long run of builds is told by its ends. */
function buildLabels(builds) {
  const labels = builds.map((build) => build.label);
  return labels.length > 12 ? `${labels[0]} to ${labels.at(-1)} (${counted(labels.length, "build")})` : labels.join(", ");
}

/** A build goes by a branch's name only if it is that branch's real tip. */
function buildTitle(build) {
  return build.tip.length === 1 && site.branches.length > 1 ? h("span.build", build.tip[0], " ", h("span.soft", `(${build.label})`)) : build.label;
}
