package maven

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"deps.dev/util/maven"

	"ferry/fetch"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/pomfile"
	"ferry/internal/unpack"
	"ferry/manifest"
)

// Maven's version decides the versions of its default plugins, so the same one builds here and inside.
const (
	mavenVersion = "3.9.16"
	mavenSHA256  = "80ffca22aed9e8b9713a232f3394fd81d7f20322df75efdb2b047dbd3e3a23bb"
)

func mavenTool(ctx context.Context, files *store) (content.Component, error) {
	archive := coordinate{"org.apache.maven", "apache-maven", mavenVersion, "bin", "tar.gz"}
	f, err := downloadMaven(ctx, files, archive)
	if err != nil {
		return content.Component{}, fmt.Errorf("maven.projects needs Maven itself: %w", err)
	}
	if f.SHA256 != mavenSHA256 {
		return content.Component{}, fault.Failed("%s %w Apache's release of Maven %s", f.File, fetch.ErrMismatch, mavenVersion).
			Fix("do not use this repository until you know why")
	}
	a := f.Artifact
	a.Kind, a.File, a.PURL, a.License = content.KindMavenTool, "apache-maven-"+mavenVersion+"-bin.tar.gz", archive.purl(), "Apache-2.0"
	a.Place = &content.Placement{Format: content.FormatTarGz, Strip: 1}
	return content.Component{Kind: content.KindMavenTool, Name: "maven", Version: mavenVersion, Requested: []string{a.Name}, Artifacts: []content.Artifact{a}}, nil
}

// downloadMaven cannot use a project's effective repositories, since Maven computes those. The archive's digest is known,
// so after the repositories of the project's settings it tries each that the POMs declare.
func downloadMaven(ctx context.Context, files *store, archive coordinate) (*file, error) {
	var failures []error
	for _, reactor := range files.manifest.Maven.Reactors {
		user, err := loadSettings(pomfile.FindSettings(reactor[0].Path))
		if err != nil {
			return nil, err
		}
		// A POM that redefines Central must not have the default contacted first.
		central := slices.DeleteFunc(slices.Clone(reactor[0].Repositories), func(r maven.Repository) bool { return r.ID != manifest.MavenCentral || r.URL.ContainsProperty() })
		attempts := [][]maven.Repository{central}
		for _, repository := range declaredRepositories(reactor) {
			attempts = append(attempts, []maven.Repository{repository})
		}
		for _, declared := range attempts {
			sources, err := user.listSources(ctx, files.client, files.manifest, declared)
			if err == nil {
				var f *file
				if f, err = files.withSources(sources).get(ctx, archive); !errors.Is(err, fetch.ErrUnavailable) {
					return f, err
				}
			}
			failures = append(failures, err)
		}
	}
	return nil, failures[0]
}

// install unpacks a component for use on this machine.
func install(ctx context.Context, client *fetch.Client, component *content.Component, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_, err = fetch.Each(component.For(content.OwnArch), func(a content.Artifact) (struct{}, error) {
		f, err := client.Artifact(ctx, a)
		if err != nil {
			return struct{}{}, err
		}
		blob, err := os.Open(f.Path)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, errors.Join(unpack.Place(ctx, unpack.Folder{Root: root, FinalPath: dir}, a, blob), blob.Close())
	})
	return err
}
