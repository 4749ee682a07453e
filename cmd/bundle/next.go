package main

import (
	"os"
	"path/filepath"
	"strings"

	"ferry/internal/builder"
	"ferry/internal/term"
	"ferry/manifest"
	"ferry/verify"
)

const defaultManifest = "bundle.toml"

// suggestBuild names the bundle after the manifest, and never as one that is there: that may be the next delta's base.
func suggestBuild(ui *term.UI, m *manifest.Manifest, key string) {
	command := []string{ui.Program, "build", "--key", key, "-o", builder.FreeName(".", m)}
	if m.TOML.Name != defaultManifest {
		command = append(command, "-f", m.TOML.Name)
	}
	ui.Next("", command...)
}

// nearbyKey returns a key that keygen wrote to this folder or one just below it, or "".
func nearbyKey() string {
	for _, pattern := range []string{"*.pub", "[^.]*/*.pub"} {
		publicKeys, _ := filepath.Glob(filepath.FromSlash(pattern))
		for _, public := range publicKeys {
			if key := strings.TrimSuffix(public, ".pub"); exists(key) && exists(trustFileOf(key)) {
				return key
			}
		}
	}
	return ""
}

// trustFileOf is where keygen lists a key.
func trustFileOf(key string) string { return filepath.Join(filepath.Dir(key), verify.UsualTrustFile) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
