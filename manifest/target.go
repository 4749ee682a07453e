package manifest

import (
	"cmp"
	"regexp"
	"slices"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
)

const (
	defaultGlibc = "2.28" // RHEL 8, Debian 10, Ubuntu 18.10
	oldestGlibc  = "2.17"
)

// Target is the [target] section. After Load, Arch holds content's names, x86_64 first.
type Target struct {
	Arch  tomlfile.List `toml:"arch" doc:"x86_64 (the default), aarch64, or both."`
	Glibc tomlfile.Text `toml:"glibc" doc:"The oldest host's ldd --version, from 2.17 on. Default: 2.28."`
}

var (
	architectures = []string{content.ArchX86, content.ArchARM}
	archAliases   = map[string]string{"amd64": content.ArchX86, "x64": content.ArchX86, "x86-64": content.ArchX86, "arm64": content.ArchARM}
	glibcVersion  = regexp.MustCompile(`^2\.\d{1,2}$`)
)

// Content returns the target as the lock and the bundle store it.
func (t Target) Content() content.Target { return content.Target{Arch: t.Arch, Glibc: string(t.Glibc)} }

func (t *Target) validate(m *Manifest) []error {
	if len(t.Arch) == 0 {
		t.Arch = tomlfile.List{content.ArchX86}
	}
	for i, arch := range t.Arch {
		t.Arch[i] = cmp.Or(archAliases[tomlfile.Word(arch)], arch)
	}
	problems := m.checkWords("target.arch", "architecture", t.Arch, architectures)
	t.Arch = inOrderOf(architectures, t.Arch)

	t.Glibc = cmp.Or(t.Glibc, defaultGlibc)
	if !glibcVersion.MatchString(string(t.Glibc)) || CompareVersions(string(t.Glibc), oldestGlibc) < 0 {
		problems = append(problems, m.TOML.Errorf("target.glibc", "%q is not a glibc version from %s on", t.Glibc, oldestGlibc).
			Fix("run 'ldd --version' on your oldest host and write its first two numbers, such as %q", defaultGlibc))
	}
	return problems
}

// inOrderOf returns the known words that are chosen, once each.
func inOrderOf(known, chosen []string) []string {
	return slices.DeleteFunc(slices.Clone(known), func(word string) bool { return !slices.Contains(chosen, word) })
}
