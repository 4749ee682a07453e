package rehearse

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"ferry/fetch"
	"ferry/fetch/maven"
	"ferry/internal/content"
	"ferry/internal/rehearse/sandbox"
	"ferry/internal/term"
	"ferry/internal/tomlfile"
	"ferry/manifest"
)

// resolvePackages resolves each package by itself from the installed repository: by Maven's rules,
// which needs no JVM, and then with the bundle's Spark, if it has one and --packages can name the package.
func (r *rehearsal) resolvePackages(ctx context.Context) error {
	repository := r.bundle.Release.Find(content.KindMaven)
	if repository == nil {
		return nil
	}
	client, err := fetch.NewClient(fetch.Options{CacheDir: filepath.Join(r.sandbox.Dir, "cache"), BaseDir: r.sandbox.Dir, Offline: true, UI: term.Discard()})
	if err != nil {
		return err
	}
	for _, coordinate := range repository.Packages {
		r.ui.Stepf("Resolving %s", coordinate)
		detail, err := "resolved by Maven's rules", r.resolveAsMaven(ctx, client, coordinate, repository.Excluded)
		if err == nil && r.bundle.Release.Find(content.KindSpark) != nil && strings.Count(coordinate, ":") == 2 {
			detail, err = detail+" and by spark-submit --packages", r.resolveWithSpark(ctx, coordinate, repository.Excluded)
		}
		r.record("maven", coordinate, detail, err)
	}
	return nil
}

func (r *rehearsal) resolveAsMaven(ctx context.Context, client *fetch.Client, coordinate string, excluded []string) error {
	folder, err := r.sandbox.Resolve(current + "/maven")
	if err != nil {
		return err
	}
	var parts [5]string
	copy(parts[:], strings.Split(coordinate, ":"))
	_, _, err = maven.Repository(ctx, client, maven.Request{
		UI: term.Discard(), JDK: r.bundle.Release.Find(content.KindJDK),
		Manifest: &manifest.Manifest{
			TOML:   &tomlfile.File{Name: filepath.Join(r.sandbox.Dir, "bundle.toml")},
			Target: manifest.Target{Arch: []string{r.Arch}},
			Maven: &manifest.Maven{
				Coordinates:  []manifest.Coordinate{{Group: parts[0], Artifact: parts[1], Version: parts[2], Type: parts[3], Classifier: parts[4]}},
				Exclude:      excluded,
				Repositories: []string{(&url.URL{Scheme: "file", Path: folder}).String()},
			},
		},
	})
	if err != nil {
		// The remedies are those for a manifest, and the folder will be gone.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return errors.New(strings.ReplaceAll(cause, folder, "the bundle"))
	}
	return nil
}

// resolveWithSpark gives spark-submit a job that needs no cluster: Scala's compiler, printing its version.
func (r *rehearsal) resolveWithSpark(ctx context.Context, coordinate string, excluded []string) error {
	args := []string{"spark-submit", "--master", "local", "--conf", "spark.jars.ivy=" + sandbox.Work + "/ivy", "--packages", coordinate}
	if len(excluded) > 0 {
		args = append(args, "--exclude-packages", strings.Join(excluded, ","))
	}
	_, err := r.try(ctx, append(args, "--class", "scala.tools.nsc.Main", "spark-internal", "-version")...)
	return err
}
