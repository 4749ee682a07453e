package requirement

import (
	"maps"
	"slices"
	"strings"

	"deps.dev/util/pypi"
)

// The allow-lists for Poetry and PDM. Each key is either applied or has no effect on which packages are installed.
const (
	poetryKeys = `name version description keywords homepage repository documentation license authors maintainers readme classifiers
		packages include exclude build scripts plugins urls package-mode requires-poetry group dev-dependencies `
	poetryConfigKeys    = `virtualenvs cache-dir data-dir requests python keyring system-git-client repositories http-basic pypi-token certificates experimental installer solver `
	poetryInstallerKeys = `parallel max-workers re-resolve builtin-uninstall modern-installation only-binary no-binary `
	poetryHint          = "run 'poetry export -o requirements.txt' and name that file"

	pdmKeys       = `source resolution dev-dependencies scripts build version distribution package-type package-dir includes excludes ignore_package_warnings `
	pdmConfigKeys = `pypi strategy cache_dir log_dir check_update build_isolation request_timeout use_uv lock global_project install python scripts venv theme repository `
	pdmSourceKeys = `name url type verify_ssl username password ca_certs client_cert client_key json_api ignore_stored_index `
	pdmHint       = "run 'pdm export -o requirements.txt' and name that file"
	pdmLockHint   = "run 'pdm lock', so that pdm.lock records the result"
)

// otherResolverKeys are the settings of resolvers for which Ferry applies nothing.
var otherResolverKeys = [][]string{
	{"rye", "sources"}, {"rye", "excluded-dependencies"}, {"pixi", "pypi-options"}, {"pixi", "pypi-dependencies"},
	{"pip-tools", "index-url"}, {"pip-tools", "extra-index-url"}, {"pip-tools", "find-links"},
}

// readToolSettings applies or refuses what the project in dir states for resolvers other than uv.
func (r *Reader) readToolSettings(dir string, tool table, projectName string) {
	r.readPoetrySettings(dir, tool.getTable("poetry"))
	r.readPDMSettings(dir, tool.getTable("pdm"))
	// 'pixi init' lists the project itself.
	maps.DeleteFunc(tool.getTable("pixi", "pypi-dependencies").values, func(name string, _ any) bool { return pypi.CanonPackageName(name) == projectName })
	for _, key := range otherResolverKeys {
		if t := tool.getTable(key[0]); !t.isEmpty(key[1]) {
			r.refuseKey(t, key[1], "export a requirements file with hashes from that tool, and name that file")
		}
	}
	r.requireIndexes(r.loadTable(dir, "Pipfile").getTables("source"))
}

func (r *Reader) readPoetrySettings(dir string, poetry table) {
	knownKeys, installerKeys := poetryKeys, poetryInstallerKeys
	if len(r.Build) == 0 {
		knownKeys, installerKeys = knownKeys+"build-constraints ", installerKeys+"build-config-settings "
	}
	config := r.loadTable(dir, "poetry.toml")
	if fileExists(dir, "poetry.lock") {
		knownKeys += "requires-plugins "
	} else {
		r.refuseUnknownKeys(config.getTable("solver"), "lazy-wheel", "run 'poetry lock', so that poetry.lock records the result")
	}
	r.refuseUnknownKeys(poetry, knownKeys, poetryHint)
	r.refuseUnknownKeys(config, poetryConfigKeys, poetryHint)
	installer := config.getTable("installer")
	r.refuseUnknownKeys(installer, installerKeys, poetryHint)
	if installer.isTrue("no-binary") {
		r.setBinaryPolicy([]string{allPackages}, installer.describeKey("no-binary"))
	} else if !installer.isEmpty("no-binary") {
		r.setBinaryPolicy(installer.getStrings("no-binary"), installer.describeKey("no-binary"))
	}

	groups := poetry.getTable("group")
	for _, key := range groups.listKeys() {
		name, _ := Normalize(key)
		group := groups.getTable(key)
		if name == "main" || slices.Contains(r.Extras, name) {
			r.refuseUnknownKeys(group, "optional", poetryHint)
		} else if !group.isEmpty("dependencies") {
			r.noteOmittedGroup(groups.describeKey(key))
		}
	}
	if !poetry.isEmpty("dev-dependencies") {
		if r.noteOmittedGroup(poetry.describeKey("dev-dependencies")); slices.Contains(r.Extras, "dev") {
			r.refuseKey(poetry, "dev-dependencies", poetryHint)
		}
	}
}

func (r *Reader) readPDMSettings(dir string, pdm table) {
	config, isLocked := r.loadTable(dir, "pdm.toml"), fileExists(dir, "pdm.lock")
	resolution := pdm.getTable("resolution")
	knownKeys, resolutionKeys, sourceKeys := pdmKeys, "allow-prereleases respect-source-order ", pdmSourceKeys
	if isLocked {
		knownKeys, resolutionKeys, sourceKeys = knownKeys+"lock options plugins ", resolutionKeys+"exclude-newer ", sourceKeys+"include_packages exclude_packages "
	} else {
		r.refuseUnknownKeys(config.getTable("strategy"), "save update resolve_max_rounds inherit_metadata", pdmLockHint)
	}
	r.refuseUnknownKeys(pdm, knownKeys, pdmHint)
	r.refuseUnknownKeys(resolution, resolutionKeys, pdmHint)
	r.refuseUnknownKeys(config, pdmConfigKeys, pdmHint)
	if resolution.isTrue("allow-prereleases") {
		r.allowPrereleases()
	}
	for _, source := range listPDMSources(pdm, config) {
		r.refuseUnknownKeys(source, sourceKeys, pdmHint)
		address := Address{Address: expandVariables(source.getString("url")), Origin: source.describeKey("url")}
		isDefault := source.getString("name") == "pypi" || source.prefix == "pypi."
		switch {
		case source.hasKey("type") && source.getString("type") != "index":
			r.refuseKey(source, "type", pdmHint)
		case address.Address == "" && source.path == config.path: // only credentials
		case address.Address == "":
			r.refuseKey(source, "name", "give the source a url, or "+pdmHint)
		case isDefault || isLocked:
			r.addConfiguredIndex(address, isDefault)
		default: // PDM merges its indexes, so only its lock file tells which one a package comes from
			r.refuseKey(source, "url", pdmLockHint)
		}
	}
}

// listPDMSources returns [[tool.pdm.source]], and the [pypi] and [pypi.NAME] tables of pdm.toml.
func listPDMSources(pdm, config table) []table {
	sources, indexes := pdm.getTables("source"), config.getTable("pypi")
	defaultSource := table{indexes.path, indexes.prefix, map[string]any{}}
	for _, key := range indexes.listKeys() {
		if named := indexes.getTable(key); named.values != nil {
			sources = append(sources, named)
		} else {
			defaultSource.values[key] = indexes.values[key]
		}
	}
	return append(sources, defaultSource)
}

// requireToolIndexes is for a requirements file or a local dependency in dir, and reads the nearest project. pip does not
// read the settings of Poetry, PDM or Pipenv, and would replace the packages of their indexes with public ones.
func (r *Reader) requireToolIndexes(dir string) {
	ancestors := listAncestors(dir)
	dir = ancestors[max(0, slices.IndexFunc(ancestors, func(ancestor string) bool {
		return fileExists(ancestor, "pyproject.toml") || fileExists(ancestor, "Pipfile") || fileExists(ancestor, "pdm.toml")
	}))]
	tool := r.loadTable(dir, "pyproject.toml").getTable("tool")
	r.requireIndexes(slices.Concat(
		tool.getTable("poetry").getTables("source"), listPDMSources(tool.getTable("pdm"), r.loadTable(dir, "pdm.toml")),
		tool.getTable("rye").getTables("sources"), r.loadTable(dir, "Pipfile").getTables("source")))
}

func (r *Reader) requireIndexes(sources []table) {
	for _, source := range sources {
		if address := strings.TrimSpace(expandVariables(source.getString("url"))); address != "" {
			r.set.RequiredIndexes = append(r.set.RequiredIndexes, Address{Address: address, Origin: source.describeKey("url")})
		}
	}
}
