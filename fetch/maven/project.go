package maven

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"deps.dev/util/maven"

	"ferry/internal/content"
	"ferry/internal/pomfile"
	"ferry/manifest"
)

// projectLocker adds to a cargo what maven.projects need.
type projectLocker struct {
	Request
	cargo *cargo
	// moduleNames contains the group:artifact of every module so far. Those are built, never downloaded.
	moduleNames map[string]bool

	tool content.Component
	// directNames lists the modules' direct dependencies, and sources the repositories of those.
	directNames []string
	sources     []source
	record      manifest.MavenModel
}

// lockProjects handles the projects in order, since one may inherit from or depend on what a previous one installs.
func (l *projectLocker) lockProjects(ctx context.Context) (err error) {
	client := l.cargo.store.client
	if l.tool, err = mavenTool(ctx, l.cargo.store); err != nil {
		return err
	}
	w := workshop{logs: client.ToolDir()}
	if w.dir, err = os.MkdirTemp(client.ToolDir(), "maven-"); err != nil {
		return err
	}
	defer os.RemoveAll(w.dir)
	if err := w.installTools(ctx, client, &l.tool, l.Request); err != nil {
		return err
	}
	for _, reactor := range l.Manifest.Maven.Reactors {
		if err := l.lockProject(ctx, &projectBuild{workshop: w, name: reactor[0].Path}); err != nil {
			return err
		}
	}
	l.record.Repositories = distinct(l.record.Repositories)
	return nil
}

func (l *projectLocker) lockProject(ctx context.Context, p *projectBuild) (err error) {
	l.UI.Stepf("Building %s with Maven %s, to see what it uses", p.name, mavenVersion)
	if p.pom, err = filepath.Abs(p.name); err != nil {
		return err
	}
	p.relay = &relay{ctx: ctx, cargo: l.cargo, platform: platformOf(content.OwnArch, l.JDK), workingDirectory: filepath.Dir(p.pom)}
	address, stop, err := p.relay.listen()
	if err != nil {
		return err
	}
	defer stop()
	p.relayURL = address
	localModel, err := p.readModel(ctx)
	if err != nil {
		return err
	}
	if err := l.recordInputs(p, localModel); err != nil {
		return err
	}
	for _, arch := range l.Manifest.Target.Arch {
		target, model := platformOf(arch, l.JDK), localModel
		if !target.buildsHere() {
			if model, err = p.readModel(ctx, target.listMavenOptions()...); err != nil {
				return err
			}
		}
		if err := errors.Join(l.recordInputs(p, model), l.resolveModules(ctx, p.relay, target, model.Modules)); err != nil {
			return err
		}
	}
	output, err := p.buildCopy(ctx, localModel)
	if strings.Contains(output, "There are test failures") {
		l.UI.Warnf("tests of %s failed here; its files are bundled all the same", p.name)
	}
	l.record.Repositories = append(l.record.Repositories, p.relay.listUsedRepositories()...)
	return err
}

// recordInputs adds the model's inputs to the record, and warns of those that make a build on a host differ from this one.
func (l *projectLocker) recordInputs(p *projectBuild, model *effectiveModel) (err error) {
	l.record.AddProperties(model.listDocuments())
	// The inputs of previous projects are hashed again, since more properties may count now.
	previous := l.record.Inputs
	l.record.Inputs = nil
	for _, input := range slices.Concat(previous, model.listInputs(l.Manifest, p.pom, l.record.Properties)) {
		if input.Digest, err = l.Manifest.HashMavenInput(input, l.record.Properties); err != nil {
			return err
		}
		if slices.Contains(l.record.Inputs, input) {
			continue
		}
		l.record.Inputs = append(l.record.Inputs, input)
		if slices.Contains(previous, input) {
			continue
		}
		switch input.Type {
		case manifest.MavenInputEnvironment, manifest.MavenInputDefaultSettings:
			if input.Digest != "" {
				l.UI.Warnf("%s sets profiles or properties for %s, and hosts do not get it; move those that the build needs to .mvn/maven.config", input.Name, p.name)
			}
		case manifest.MavenInputSettings:
			if named, err := loadSettings(pomfile.SettingsFiles{User: l.Manifest.TOML.Path(input.Name)}); err == nil && len(named.Mirrors) > 0 {
				l.UI.Warnf("the mirrors in %s take precedence over the bundled repository; on hosts, pass mvn a --settings file without them", input.Name)
			}
		}
	}
	return nil
}

// resolveModules checks the Scala version of what the modules depend on when they are built on target.
// It downloads those dependencies if the build on this machine takes others.
func (l *projectLocker) resolveModules(ctx context.Context, relay *relay, target platform, modules []maven.Project) error {
	for _, module := range modules {
		l.moduleNames[module.ProjectKey.Name()] = true
	}
	var orders []order
	readers := map[string]*reader{} // by list of sources
	for _, module := range modules {
		sources, err := relay.openRepositories(module.Repositories)
		if err != nil {
			return err
		}
		l.sources = mergeInOrder(l.sources, sources)
		key := fmt.Sprintf("%#v", sources)
		if readers[key] == nil {
			readers[key] = &reader{store: l.cargo.store.withSources(sources), platform: target}
		}
		r := readers[key]
		var roots []dependency
		for _, d := range module.Dependencies {
			if d.Scope != "system" && !l.moduleNames[d.Name()] {
				roots, l.directNames = append(roots, dependency{coordinateOf(d), d.Exclusions}), append(l.directNames, d.Name())
			}
		}
		r.prefetch(ctx, roots, r.versionsOf(module.DependencyManagement.Dependencies))
		picked, _ := r.nearest(ctx, roots, module.DependencyManagement.Dependencies) // the real build judges that
		for _, path := range picked {
			// A dependency's POM may use a property from .mvn/maven.config.
			if c := path.last(); !l.moduleNames[c.name()] && c.check() == nil {
				orders = append(orders, order{r, path, needCandidate})
			}
		}
	}
	if err := checkScala(orders, l.Spark); err != nil || target.buildsHere() {
		return err
	}
	return l.cargo.load(ctx, orders)
}

// buildsHere reports whether a build on this machine takes the same files as one on the platform.
func (p platform) buildsHere() bool { return runtime.GOOS == "linux" && p.arch == content.OwnArch }

// unrequired names the jars that no POM leads to: a build's plugins, and what those fetch while they run.
func unrequired(artifacts []content.Artifact) (names []string) {
	required := map[string]bool{}
	for _, a := range artifacts {
		for _, name := range a.Requires {
			required[name] = true
		}
	}
	for _, a := range artifacts {
		if strings.HasSuffix(a.File, "."+extJar) && !required[a.Name] {
			names = append(names, a.Name)
		}
	}
	return names
}
