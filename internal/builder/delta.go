package builder

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
)

// spareBase refuses an output under whose name lies any file of the delta's base.
func (j *job) spareBase() error {
	remedy := "a delta is of no use without its base: name another file with -o, such as " + FreeName(j.Output, j.m)
	earlier := archive.FindEarlier(j.Output)
	for _, o := range earlier.Copies {
		if j.isBase(o.Bundle) {
			return fault.Input("the output %s would replace or mix with the delta's base, %s %s, in %s", j.Output, j.base.Name, j.base.Version, o).Fix("%s", remedy)
		}
	}
	// A parity file names only a root, which a lock lacks.
	alone := earlier.ParityPath != "" && !slices.ContainsFunc(earlier.Copies, earlier.ParityCovers)
	if alone && (j.base.Root == "" || j.base.Root == earlier.ParityRoot) {
		return fault.Input("the output %s would replace or remove %s, which may protect the delta's base", j.Output, earlier.ParityPath).
			Fix("%s; or first move that file away", remedy)
	}
	return nil
}

func (j *job) isBase(b *archive.Bundle) bool {
	if b == nil || b.Delta != nil && b.Delta.Base.Root == b.Root { // a delta on itself holds nothing
		return false
	}
	return j.hasBasesVersion(&b.Release) && maps.Equal(pinned(&b.Release), pinned(j.base.Release))
}

func (j *job) hasBasesVersion(release *content.Release) bool {
	return j.Since != "" && release.Name == j.base.Name && release.Version == j.base.Version
}

// pinned returns the digests that a bundle and its lock have in common.
func pinned(release *content.Release) map[string]bool {
	digests := map[string]bool{}
	for _, component := range release.Components {
		if component.Kind != content.KindSBOM {
			for _, a := range component.Artifacts {
				digests[a.SHA256] = true
			}
		}
	}
	return digests
}

// checkBaseLock refuses a base that is the lock of the very release being built. It compares JSON,
// in which an empty list and a missing one are alike.
func (j *job) checkBaseLock(release *content.Release) error {
	if !j.hasBasesVersion(release) || j.base.Root != "" {
		return nil
	}
	before, _ := json.Marshal(j.base.Release)
	after, _ := json.Marshal(release)
	if !bytes.Equal(before, after) {
		return nil
	}
	return fault.Input("%s pins exactly what is being built, %s, so the delta would carry nothing: either nothing changed, or that lock was updated since", j.Since, j.base).
		Fix("give --since the bundle that the site has, or the lock as it was then, from a copy or version control")
}

// warnOfSameVersion allows a delta on an identical bundle, which carries a new key's signature in few bytes.
func (j *job) warnOfSameVersion(built Result) {
	switch {
	case built.Root == j.base.Root:
		j.ui.Warnf("%s has the very same content, so this delta carries only a signature; if something should have changed, give --since the bundle that the site has", j.Since)
	case j.hasBasesVersion(&built.Release):
		j.ui.Warnf("this bundle and its base differ, but both are %s %s, so nobody inside can tell by version which is newer; raise version in %s and build again", j.base.Name, j.base.Version, j.m.TOML.Name)
	}
}
