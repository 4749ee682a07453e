package maven

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/maven"

	"ferry/internal/fault"
	"ferry/internal/outfile"
	"ferry/internal/pomfile"
	"ferry/manifest"
)

// effectiveModel is what Maven reports after it has applied parents, profiles, properties, imports and settings.
// extension/ModelSpy.java writes it. All paths are absolute.
type effectiveModel struct {
	UserSettings   string `xml:"userSettings"`
	GlobalSettings string `xml:"globalSettings"`
	// POMs lists the modules and their parents in the source tree.
	POMs []string `xml:"pom"`
	// Documents are the POMs of the modules and all their parents, before interpolation.
	Documents []string `xml:"document"`
	// ActivationFiles are the paths whose existence activates or deactivates a profile.
	ActivationFiles []string `xml:"activationFile"`
	// Modules have their dependencies, dependencyManagement and repositories, with mirrors applied.
	Modules []maven.Project `xml:"project"`
}

// readModel runs Maven without any goal in the project's own directory, since only the model says what to copy.
// The options are added to its command line.
func (p *projectBuild) readModel(ctx context.Context, options ...string) (*effectiveModel, error) {
	invocation := mavenInvocation{
		pom: p.pom, baseDirectory: pomfile.FindBaseDirectory(p.pom), modelOnly: true,
		arguments: append(options, "-Duser.home="+pomfile.FindUserHome(), "validate"),
	}
	_, err := p.runMaven(ctx, invocation)
	if err != nil && ctx.Err() == nil && p.relay.unpinListings() {
		_, err = p.runMaven(ctx, invocation) // the version range of a parent may no longer include the pinned version
	}
	if err != nil {
		return nil, err
	}
	model := p.relay.takeModel()
	if model == nil {
		return nil, fault.Failed("Maven exited without reading %s", p.name).Fix("remove options such as --version and --help from .mvn/maven.config and MAVEN_ARGS")
	}
	model.UserSettings, model.GlobalSettings = p.restoreSymlinks(model.UserSettings), p.restoreSymlinks(model.GlobalSettings)
	return model, nil
}

// restoreSymlinks undoes the JVM's resolution of its working directory, so that the lock gets a path relative to the project.
func (p *projectBuild) restoreSymlinks(path string) string {
	physical, err := filepath.EvalSymlinks(filepath.Dir(p.pom))
	if err != nil {
		return path
	}
	relative, err := filepath.Rel(physical, path)
	if restored := filepath.Join(filepath.Dir(p.pom), relative); err == nil && outfile.Same(restored, path) {
		return restored
	}
	return path
}

// listDocuments returns the POMs and the settings files.
func (e *effectiveModel) listDocuments() []string {
	user, _ := os.ReadFile(e.UserSettings) // both files are optional
	global, _ := os.ReadFile(e.GlobalSettings)
	return slices.Concat(e.Documents, []string{string(user), string(global)})
}

// listInputs returns what the model was read from, without digests.
func (e *effectiveModel) listInputs(m *manifest.Manifest, pom string, properties []string) []manifest.MavenInput {
	inputs := []manifest.MavenInput{
		{Type: manifest.MavenInputConfig, Name: m.Origin(pom)},
		{Type: manifest.MavenInputEnvironment, Name: pomfile.ArgumentsVariable},
		{Type: manifest.MavenInputEnvironment, Name: pomfile.JVMOptionsVariable},
	}
	for _, property := range properties {
		if variable, found := strings.CutPrefix(property, manifest.EnvironmentPrefix); found {
			inputs = append(inputs, manifest.MavenInput{Type: manifest.MavenInputEnvironment, Name: variable})
		}
	}
	for _, path := range e.POMs {
		inputs = append(inputs, manifest.MavenInput{Type: manifest.MavenInputPOM, Name: m.Origin(path)})
	}
	for _, path := range e.ActivationFiles {
		inputs = append(inputs, manifest.MavenInput{Type: manifest.MavenInputActivationFile, Name: m.Origin(path)})
	}
	defaults := pomfile.FindMachineSettings()
	for _, file := range []struct{ path, defaultPath, defaultName string }{
		{e.UserSettings, defaults.User, manifest.MavenUserSettings},
		{e.GlobalSettings, defaults.Global, manifest.MavenGlobalSettings},
	} {
		if file.path == file.defaultPath || outfile.Same(file.path, file.defaultPath) {
			inputs = append(inputs, manifest.MavenInput{Type: manifest.MavenInputDefaultSettings, Name: file.defaultName})
		} else {
			inputs = append(inputs, manifest.MavenInput{Type: manifest.MavenInputSettings, Name: m.Origin(file.path)})
		}
	}
	return inputs
}
