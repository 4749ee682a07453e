// Package own pins what the user supplies: the archive of a runtime, or a plain file.
package own

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/hostlibs"
	"ferry/manifest"
)

// File pins a [[file]].
func File(ctx context.Context, client *fetch.Client, m *manifest.Manifest, file manifest.File) (content.Component, error) {
	a, _, err := pin(ctx, client, m, file.Path, file.URL, file.SHA256)
	a.Kind, a.Name, a.File = content.KindFile, file.Name, file.Name
	a.Place = &content.Placement{Format: content.FormatCopy, To: file.Name, Executable: file.Executable}
	source := manifest.SourceFile
	if file.URL != "" {
		source = manifest.SourceURL
	}
	return content.Component{
		Kind: content.KindFile, Name: file.Name, Source: source, Requested: []string{file.Name}, Roles: file.Roles, Artifacts: []content.Artifact{a},
	}, err
}

// Runtime pins a section's own archives, and reads from each what it is.
func Runtime(ctx context.Context, client *fetch.Client, m *manifest.Manifest, request fetch.Runtime) (content.Component, error) {
	component := request.Component(string(request.Kind), "", nil)
	key := request.Key(request.Source[0])
	for i := range len(request.File) + len(request.URL) {
		a, file, err := pin(ctx, client, m, nth(request.File, i), nth(request.URL, i), nth(request.SHA256, i))
		if err != nil {
			return component, err
		}
		found, err := survey(ctx, client, request.Kind, a.File, file)
		if err != nil {
			return component, m.TOML.Errorf(key, "%s cannot serve as [%s]: %w", a.File, request.Kind, err).Fix("%s", expectations[request.Kind])
		}
		if wanted := cmp.Or(string(request.Version), manifest.Series(component.Version, 2)); !manifest.Satisfies(found.version, wanted) {
			return component, m.TOML.Errorf(key, "%s holds version %s, not %s", a.File, found.version, wanted).Fix("name another archive, or correct the version")
		}
		if request.Scala != "" && found.scala != string(request.Scala) {
			return component, m.TOML.Errorf(request.Key("scala"), "%s is built for Scala %s", a.File, found.scala).Fix("name another archive, or remove this line")
		}
		a.Kind, a.Name, a.Version, a.Arch, a.Place = request.Kind, component.Name, found.version, found.arch, &found.place
		if err := checkGlibc(m, key, a, found.binaries); err != nil {
			return component, err
		}
		component.Version, component.Scala = cmp.Or(component.Version, found.version), found.scala
		component.Artifacts = append(component.Artifacts, a)
	}
	return component, checkCoverage(m, key, &component)
}

// checkGlibc refuses a JDK or Python that was compiled on a newer Linux than the oldest host's.
func checkGlibc(m *manifest.Manifest, key string, a content.Artifact, binaries []hostlibs.Binary) error {
	for _, binary := range binaries {
		if needed := fmt.Sprintf("2.%d", binary.Glibc); binary.Arch == a.Arch && manifest.CompareVersions(needed, string(m.Target.Glibc)) > 0 {
			return m.TOML.Errorf(key, "%s: %s needs glibc %s, and target.glibc is %s", a.File, binary.Path, needed, m.Target.Glibc).
				Fix("name an archive that was built for an older Linux, or raise target.glibc if every host has a newer one")
		}
	}
	return nil
}

// checkCoverage wants exactly one archive for each architecture of the target, and no other.
func checkCoverage(m *manifest.Manifest, key string, component *content.Component) error {
	var problems []error
	for _, a := range component.Artifacts {
		if a.Arch != "" && !slices.Contains(m.Target.Arch, a.Arch) {
			problems = append(problems, m.TOML.Errorf(key, "%s is for %s, which the target lacks", a.File, a.Arch).Fix("name another archive, or add %s to target.arch", a.Arch))
		}
	}
	for _, arch := range m.Target.Arch {
		if n := len(component.For(arch)); n != 1 {
			problems = append(problems, m.TOML.Errorf(key, "[%s] has %d archives for %s", component.Kind, n, arch).
				Fix(`name one for each architecture, as in file = ["x64.tar.gz", "aarch64.tar.gz"]`))
		}
	}
	return errors.Join(problems...)
}

func pin(ctx context.Context, client *fetch.Client, m *manifest.Manifest, path, address, sha256 string) (content.Artifact, fetch.File, error) {
	a := content.Artifact{File: manifest.FileName(path, address)}
	if path != "" {
		a.Path = m.Origin(m.TOML.Path(path))
	} else {
		a.URL = client.ConcealGiven(address, sha256)
	}
	file, err := client.Pin(ctx, &a, fetch.SHA256(sha256))
	return a, file, err
}

func nth(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}
