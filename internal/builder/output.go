package builder

import (
	"os"
	"path/filepath"

	"ferry/internal/archive"
	"ferry/internal/fault"
	"ferry/internal/outfile"
	"ferry/manifest"
)

// CheckOutput refuses, before any download, an output that cannot be written or that would
// replace something that the build reads. The lock may not exist yet, so names are compared too.
func CheckOutput(output string, m *manifest.Manifest, otherInputs ...string) error {
	if err := outfile.CheckRoom(filepath.Dir(output), 0); err != nil {
		return err
	}
	if info, err := os.Stat(output); err == nil && info.IsDir() {
		return fault.Input("the output %s is a folder", output).Fix("name a file with -o, such as %s", filepath.Join(output, m.Name+".tar"))
	}
	for _, input := range append(m.LocalFiles(), otherInputs...) {
		sameName := filepath.Base(output) == filepath.Base(input) && outfile.Same(filepath.Dir(output), filepath.Dir(input))
		if sameName || outfile.Same(output, input) {
			return fault.Input("the output %s would replace %s, which is still needed", output, input).Fix("name another file with -o, such as %s", FreeName(output, m))
		}
	}
	return nil
}

// FreeName suggests a name beside a file, and other than it, that no bundle has.
func FreeName(beside string, m *manifest.Manifest) string {
	stem := filepath.Join(filepath.Dir(beside), m.Name)
	for name, suffix := stem+".tar", "-"+string(m.Version); ; name, suffix = stem+suffix+".tar", suffix+"-new" {
		if _, err := os.Lstat(name); err != nil && name != filepath.Clean(beside) && len(archive.Files(name)) == 1 {
			return name
		}
	}
}

// CheckKey refuses a manifest that would carry the signing key to every host.
func CheckKey(key string, m *manifest.Manifest) error {
	for _, input := range m.LocalFiles() {
		if filepath.Ext(key) != ".pub" && outfile.Same(key, input) {
			return fault.Input("%s would put the signing key %s into the bundle", m.TOML.Name, key).Fix("remove that entry; hosts need only allowed_signers")
		}
	}
	return nil
}
