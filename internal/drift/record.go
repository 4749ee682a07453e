package drift

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/node"
)

// Record says what Ferry generated for one release of a host. Once cluster.toml has moved on, nothing else can
// tell an edit from an older setting. Root could rewrite it, so it may only ever add findings.
type Record struct {
	// Trees are the paths of the generated trees.
	Trees []string `json:"trees"`
	// Files has the generated files and links, in those trees and outside, by path.
	Files map[string]Written `json:"files"`
}

// Written describes a file, or a link if it has a Target.
type Written struct {
	SHA256 string `json:"sha256,omitempty"`
	Mode   uint32 `json:"mode,omitempty"`
	Target string `json:"target,omitempty"`
}

// NewRecord describes a host's configs, units and commands. modeOf gives the modes of the last two.
func NewRecord(prefix node.Prefix, desired *node.Desired, modeOf func(path string) fs.FileMode) Record {
	record := Record{Files: map[string]Written{}}
	add := func(path, text string, mode fs.FileMode) {
		sum := sha256.Sum256([]byte(text))
		record.Files[path] = Written{SHA256: hex.EncodeToString(sum[:]), Mode: uint32(mode)}
	}
	for _, tree := range desired.Trees {
		if len(tree.Artifacts) > 0 || tree.Python != nil {
			continue
		}
		top := prefix.Tree(tree.Name)
		record.Trees = append(record.Trees, top)
		for _, file := range tree.Files {
			add(top+"/"+file.Path, file.Text, file.Mode)
		}
		for link, target := range tree.Links {
			record.Files[top+"/"+link] = Written{Target: target}
		}
	}
	for path, text := range desired.SystemFiles {
		add(path, text, modeOf(path))
	}
	return record
}

// Edits lists the files that are no longer as they were written. They can be kept, but not mended.
func (r Record) Edits() (findings []Finding, err error) {
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		if have, _ := readEntry(path, true); have == nil {
			findings = append(findings, Finding{Path: path, Kind: Missing})
		} else if content, access := r.Files[path].differences(have); content != nil || access != nil {
			findings = append(findings, Finding{Path: path, Kind: Changed, Detail: strings.Join(append(content, access...), "; "), AccessOnly: content == nil})
		}
	}
	for _, tree := range r.Trees {
		err = cmp.Or(err, filepath.WalkDir(tree, func(path string, found fs.DirEntry, err error) error {
			if found == nil {
				return nil // the whole tree is missing, as its files have shown
			}
			if _, written := r.Files[path]; !written && !found.IsDir() {
				findings = append(findings, Finding{Path: path, Kind: Added})
			}
			return err
		}))
	}
	return findings, err
}

func (w Written) differences(have *entry) (content, access []string) {
	if w.Target != have.target || !have.isLink() && !have.Mode().IsRegular() {
		return []string{"now " + have.kind()}, nil
	}
	if have.isLink() {
		return nil, nil
	}
	if have.permissions != w.Mode {
		access = []string{modeDiffers(have.permissions, w.Mode)}
	}
	return contentAgainst(have.path, w.SHA256), access
}
