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

function commitLink(build) {
  if (!build.upstream) return null;
  const text = h("code", build.upstream.slice(0, 8));
  return site.commitUrl ? h("a", { href: site.commitUrl + build.upstream }, text) : text;
}

/** The one commit that brought a change, or else the range that holds it. */
function upstreamLink(before, after, candidates) {
  if (!site.commitUrl || !after.upstream) return null;
  const isOneCommit = candidates === 1 && after.name === after.upstream;
  if (isOneCommit || !site.rangeUrl || !before.upstream || before.upstream === after.upstream) {
    return h("a", { href: site.commitUrl + after.upstream }, `Upstream commit ${after.upstream.slice(0, 8)} ↗`);
  }
  const range = `${before.upstream.slice(0, 8)}…${after.upstream.slice(0, 8)}`;
  return h("a", { href: `${site.rangeUrl}${before.upstream}...${after.upstream}` }, `Upstream commits ${range} ↗`);
}

/** Compile-time features and bundled libraries that differ, as chips. */
function buildChanges(before, after) {
  const chips = [];
  if (before.features && after.features) {
    const only = (one, other) => one.features.filter((name) => !other.features.includes(name));
    chips.push(...only(after, before).map((name) => `${name} on`), ...only(before, after).map((name) => `${name} off`));
  }
  if (before.libraries && after.libraries) {
    for (const name of distinct([...Object.keys(before.libraries), ...Object.keys(after.libraries)]).sort()) {
      const [old, current] = [before.libraries[name], after.libraries[name]];
      if (old !== current) chips.push(`${name} ${old && current ? "changed" : current ? "added" : "removed"}`);
    }
  }
  return chips.length ? h("span.chips", chips.map((text) => h("span.chip", text))) : null;
}
