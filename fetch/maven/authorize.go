package maven

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"deps.dev/util/maven"

	"ferry/fetch"
	"ferry/internal/pomfile"
	"ferry/manifest"
)

// Authorize gives the client the repositories' logins, for downloading what a lock pins. It does not run Maven.
func Authorize(ctx context.Context, client *fetch.Client, m *manifest.Manifest) error {
	_, err := sourcesFor(ctx, client, m)
	if m.Maven == nil || len(m.Maven.Reactors) == 0 {
		return err
	}
	problems := []error{err}
	var recorded []maven.Repository
	if lock, err := manifest.ReadLock(m.LockPath()); err == nil && lock.MavenModel != nil {
		for _, repository := range lock.MavenModel.Repositories {
			recorded = append(recorded, maven.Repository{ID: maven.String(repository.ID), URL: maven.String(repository.URL)})
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		problems = append(problems, err)
	}
	for _, reactor := range m.Maven.Reactors {
		problems = append(problems, authorizeProject(ctx, client, m, reactor, recorded))
	}
	return errors.Join(problems...)
}

func authorizeProject(ctx context.Context, client *fetch.Client, m *manifest.Manifest, reactor []*pomfile.Module, recorded []maven.Repository) error {
	user, err := loadSettings(pomfile.FindSettings(reactor[0].Path))
	if err != nil {
		return err
	}
	// The lock has no credentials or tokens that are part of a URL, so every declaration is read for them, active or not.
	declared := declaredRepositories(reactor)
	for _, p := range user.Profiles {
		declared = slices.Concat(declared, p.Repositories, p.PluginRepositories)
	}
	for _, repository := range declared {
		client.AdoptRegistry(fetch.MavenRepository, expandSetting(repository.URL))
	}
	if len(recorded) == 0 {
		_, err := user.listSources(ctx, client, m, declared)
		return err
	}
	_, err = user.listSources(ctx, client, m, nil)
	problems := []error{err}
	for _, repository := range recorded {
		_, err := user.open(client, repository)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// declaredRepositories returns the repositories in the POMs and all of their profiles, for the two steps that cannot run Maven:
// downloading Maven itself, and finding credentials. It omits a URL that only Maven can interpolate.
func declaredRepositories(modules []*pomfile.Module) (declared []maven.Repository) {
	for _, module := range modules {
		values := propertiesOf(&module.Project, platform{})
		repositories := slices.Concat(module.Repositories, module.PluginRepositories)
		for _, p := range module.Profiles {
			repositories = append(repositories, p.Repositories...)
		}
		for _, repository := range repositories {
			values.fill(&repository.URL)
			if repository.URL = maven.String(expandSetting(repository.URL)); !repository.URL.ContainsProperty() {
				declared = append(declared, repository)
			}
		}
	}
	return declared
}
