package machine

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ferry/internal/node"
)

// The names of what Ferry keeps. Nothing with another name is ever removed.
var (
	treePattern   = regexp.MustCompile(`^[a-z0-9-]+-[0-9a-f]{16}$`)
	digestPattern = regexp.MustCompile(`^([0-9a-f]{64})(\.part|\.tar|\.json)?$`)
)

// Metadata returns the signed metadata of a bundle that was applied here.
func (m *Machine) Metadata(_ context.Context, root string) ([]byte, error) {
	return os.ReadFile(m.metadataPath(root))
}

// Release returns how this host last ran a bundle. That has no trees if there is no record.
func (m *Machine) Release(_ context.Context, root string) (release node.Release, err error) {
	text, err := readText(m.recordPath(root))
	if err != nil || text == "" {
		return release, err
	}
	err = json.Unmarshal([]byte(text), &release)
	return release, err
}

func (m *Machine) metadataPath(root string) string {
	return filepath.Join(m.Prefix.Bundles(), filepath.Base(root)+".tar")
}

func (m *Machine) recordPath(root string) string {
	return filepath.Join(m.Prefix.Bundles(), filepath.Base(root)+".json")
}

func (m *Machine) bundles() (map[string]bool, error) {
	names, err := entries(m.Prefix.Bundles())
	roots := map[string]bool{}
	for name := range names {
		if root, isMetadata := strings.CutSuffix(name, ".tar"); isMetadata && digestPattern.MatchString(root) {
			roots[root] = true
		}
	}
	return roots, err
}
