package archive

import (
	"errors"
	"io/fs"

	"ferry/internal/fault"
	"ferry/internal/outfile"
)

// stays reports whether an earlier copy outlasts this build.
func (c *creation) stays(o Occupant) bool {
	if c.PartSize == 0 {
		return o.Split
	}
	return !o.Split && (o.Bundle == nil || o.Bundle.Root == c.created.Root)
}

func (c *creation) parityIsStale() bool {
	e := c.earlier
	return e.ParityPath != "" && (e.ParityRoot != c.created.Root || e.parity.Covered != c.draft.payloadEnd)
}

// spareParity refuses to take the parity file from a copy that stays. Nor can the file be left
// alone, since it would pass for the new bundle's. Parts that cannot be read need it most.
func (c *creation) spareParity() error {
	for _, o := range c.earlier.Copies {
		if c.parityIsStale() && c.stays(o) && (c.earlier.ParityCovers(o) || o.Split && o.Bundle == nil) {
			return fault.Input("%s protects %s, from an earlier build, and cannot lie beside a new %s", c.earlier.ParityPath, o, c.path).
				Fix("give -o another name or folder, or first move those files away")
		}
	}
	return nil
}

// removeStale deletes what an earlier bundle of this name left and that would pass for this one's.
// It tells of every other bundle that is now gone.
func (c *creation) removeStale() error {
	var problems []error
	remove := func(path string, kind outfile.Kind) bool {
		err := outfile.Remove(path, kind)
		if !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
		return err == nil
	}
	for number := len(c.tar.files) + 1; c.PartSize > 0 && number <= maxParts; number++ {
		remove(partPath(c.path, number), c.tarKind)
		remove(sidecarPath(c.path, number), sidecarKind)
	}
	for _, o := range c.earlier.Copies {
		if o.Bundle == nil || o.Bundle.Root == c.created.Root && o.Bundle.payloadEnd == c.draft.payloadEnd {
			continue
		}
		held := Base{Name: o.Bundle.Release.Name, Version: o.Bundle.Release.Version, Root: o.Bundle.Root}
		switch {
		case o.Split == (c.PartSize > 0):
			c.UI.Notef("Replaced %s, which held %s.", o, held)
		case o.Split:
			c.UI.Warnf("%s are from an earlier build; do not carry them in place of %s", o, c.path)
		case !c.stays(o) && remove(o.Path, BundleKind):
			c.UI.Notef("Removed %s, which held %s.", o, held)
		}
	}
	if c.ParityPercent == 0 && c.parityIsStale() && remove(c.earlier.ParityPath, parityKind) {
		c.UI.Notef("Removed %s, which belonged to an earlier build.", c.earlier.ParityPath)
	}
	return errors.Join(problems...)
}
