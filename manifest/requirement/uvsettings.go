package requirement

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"ferry/internal/fault"
)

// pinLevel is how much of a resolution the project's own tool has already recorded.
type pinLevel int

const (
	unpinned pinLevel = iota
	// lockPinned is a pyproject.toml with its tool's lock file, which fixes versions and files.
	lockPinned
	// exportPinned is a requirements file that lists a complete resolution.
	exportPinned
)

// The allow-list for uv.toml, [tool.uv] and their pip tables. Any other key is refused.
const (
	uvAppliedKeys = `index index-url extra-index-url no-index sources workspace pip default-groups dev-dependencies dependency-groups
		constraint-dependencies override-dependencies exclude-dependencies environments no-binary no-binary-package require-hashes `
	// These affect only how uv runs, installs, publishes or formats output, or make a request fail with an error.
	uvIrrelevantKeys = `required-version native-tls system-certs tls-ca-store offline no-cache cache-dir cache-keys preview preview-features
		python python-preference python-downloads python-install-mirror pypy-install-mirror graalpy-install-mirror pyodide-install-mirror
		python-downloads-json-url concurrent-downloads concurrent-builds concurrent-installs http-proxy https-proxy no-proxy
		allow-insecure-host keyring-provider link-mode compile-bytecode reinstall reinstall-package publish-url trusted-publishing
		attestations check-url add-bounds audit managed package build-backend conflicts no-build no-build-package only-binary
		system break-system-packages target prefix strict verify-hashes allow-empty-requirements output-file universal no-strip-extras
		no-strip-markers no-annotate no-header custom-compile-command generate-hashes annotation-style emit-index-url emit-find-links
		emit-build-options emit-marker-expression emit-index-annotation `
	// These affect only builds from source, so they are irrelevant while python.build is empty.
	uvBuildKeys = `build-constraint-dependencies config-settings config-settings-package no-build-isolation no-build-isolation-package
		extra-build-dependencies extra-build-variables require-build-hashes `
	// These choose versions or files, and uv.lock records the result.
	uvLockedKeys = `resolution prerelease prerelease-package fork-strategy exclude-newer exclude-newer-package index-strategy
		find-links required-environments `
	uvIndexKeys = `name url default explicit format publish-url authenticate cache-control ignore-error-codes `

	uvLockHint   = "run 'uv lock' and name pyproject.toml in python.requirements, or name the output of 'uv pip compile --generate-hashes'"
	uvExportHint = "run 'uv export -o pylock.toml' and name that file, or remove the setting"
)

// uvEquivalentValues are the values of uvLockedKeys with which uv resolves as Ferry does.
var uvEquivalentValues = map[string][]string{
	"resolution":     {"highest"},
	"prerelease":     {"allow", "if-necessary", "if-necessary-or-explicit"},
	"fork-strategy":  {"requires-python"},
	"index-strategy": {"first-index"},
}

// AddDirectorySettings applies the settings that uv would find if it ran in dir.
func (r *Reader) AddDirectorySettings(dir string) {
	r.initialize()
	r.readUVSettings(dir, unpinned)
}

// readUVSettings searches upwards from dir, as uv does. Where uv.toml and [tool.uv] are both present,
// both apply, so that neither's private index is dropped.
func (r *Reader) readUVSettings(dir string, pins pinLevel) {
	for _, ancestor := range listAncestors(dir) {
		file, tool := r.loadTable(ancestor, "uv.toml"), r.loadTable(ancestor, "pyproject.toml").getTable("tool", "uv")
		if file.values == nil && tool.values == nil {
			continue
		}
		if r.firstTime("uv settings " + makeAbsolute(ancestor)) {
			r.applyUVProject(file, tool, pins)
		}
		return
	}
}

func (r *Reader) applyUVProject(file, tool table, pins pinLevel) {
	for _, t := range []table{file, tool} {
		r.applyUVTable(t, pins)
		if pins != lockPinned { // 'uv lock' does not read the pip table
			r.applyUVTable(t.getTable("pip"), pins)
		}
	}
	r.addUVSources(tool)
}

func (r *Reader) applyUVTable(t table, pins pinLevel) {
	if pins != exportPinned {
		r.checkUVKeys(t, pins)
		r.addUVConstraints(t)
		r.addEnvironments(t.getStrings("environments"), t.describeKey("environments"))
	}
	r.addUVIndexes(t, pins)
	for _, text := range t.getStrings("override-dependencies") {
		if override, err := parse(text, ""); err == nil && override.Source == (Location{}) {
			override.Origin = t.describeKey("override-dependencies")
			r.set.Overrides = append(r.set.Overrides, override)
			r.recordSetting("override", override.String())
		} else {
			r.refuseKey(t, "override-dependencies", "write each override as a package name with a version range")
		}
	}
	for _, text := range t.getStrings("exclude-dependencies") {
		if name, valid := Normalize(text); valid {
			r.set.Excludes = append(r.set.Excludes, name)
			r.recordSetting("exclude", name)
		} else {
			r.refuseKey(t, "exclude-dependencies", "write each exclusion as a package name")
		}
	}
	if t.getString("prerelease") == "allow" && pins == unpinned {
		r.allowPrereleases()
	}
	if t.isTrue("require-hashes") {
		r.set.RequireHashes = t.describeKey("require-hashes")
	}
	for _, key := range []string{"no-binary", "no-binary-package"} {
		if t.isTrue(key) {
			r.setBinaryPolicy([]string{allPackages}, t.describeKey(key))
		} else if !t.isEmpty(key) {
			r.setBinaryPolicy(t.getStrings(key), t.describeKey(key))
		}
	}
	r.setBinaryPolicy(t.getStrings("only-binary"), "")
}

func (r *Reader) checkUVKeys(t table, pins pinLevel) {
	knownKeys := uvAppliedKeys + uvIrrelevantKeys + uvLockedKeys
	if len(r.Build) == 0 {
		knownKeys += uvBuildKeys
	}
	r.refuseUnknownKeys(t, knownKeys, uvExportHint)
	for key := range strings.FieldsSeq(uvLockedKeys) {
		switch {
		case t.isEmpty(key) || slices.Contains(uvEquivalentValues[key], t.getString(key)):
		case pins == lockPinned:
			r.checkUVLockOption(t, key)
		case key != "find-links" || !t.isTrue("no-index"): // with an index, a public release could outrank the linked file
			r.refuseKey(t, key, uvLockHint)
		}
	}
}

func (r *Reader) addUVConstraints(t table) {
	if r.read[makeProjectKey(t.path)] { // addDependencies reads them
		return
	}
	for _, text := range t.getStrings("constraint-dependencies") {
		r.addText(text, filepath.Dir(t.path), t.describeKey("constraint-dependencies"), nil, true)
	}
}

func (r *Reader) addUVIndexes(t table, pins pinLevel) {
	for _, entry := range t.getTables("index") {
		address, isSimple := parseUVIndex(entry)
		if pins == unpinned {
			r.refuseUnknownKeys(entry, uvIndexKeys, uvLockHint)
		}
		switch {
		case !isSimple || entry.isTrue("default") && entry.isTrue("explicit"):
			if pins != lockPinned {
				r.set.RequiredIndexes = append(r.set.RequiredIndexes, address)
			}
			continue
		case entry.isTrue("default"):
			r.addConfiguredIndex(address, true)
		case !entry.isTrue("explicit"):
			r.addConfiguredIndex(address, false)
		}
		r.set.NamedIndexes = append(r.set.NamedIndexes, address)
	}
	for _, key := range []string{"extra-index-url", "index-url"} {
		for _, address := range t.getStrings(key) {
			if pins != lockPinned || isHTTP(address) {
				r.addConfiguredIndex(Address{Address: address, Origin: t.describeKey(key)}, key == "index-url")
			}
		}
	}
	if t.isTrue("no-index") {
		r.set.NoIndex = true
		r.recordSetting("no-index", "")
	}
	if pins == exportPinned || pins == unpinned && t.isTrue("no-index") {
		for _, location := range t.getStrings("find-links") {
			r.findLinks(location, filepath.Dir(t.path), t.describeKey("find-links"))
			r.recordSetting("find-links", location)
		}
	}
}

// readLocalUVSettings is for a local project that is a dependency. uv applies its sources but not its indexes.
func (r *Reader) readLocalUVSettings(dir string) {
	file, tool := r.loadTable(dir, "uv.toml"), r.loadTable(dir, "pyproject.toml").getTable("tool", "uv")
	r.addUVSources(tool)
	var local Reader
	local.initialize()
	for _, t := range []table{file, file.getTable("pip"), tool, tool.getTable("pip")} {
		local.addUVIndexes(t, lockPinned)
	}
	r.set.RequiredIndexes = slices.Concat(r.set.RequiredIndexes, local.set.RequiredIndexes, local.set.ExtraIndexes)
	if local.set.Index.Address != "" {
		r.set.RequiredIndexes = append(r.set.RequiredIndexes, local.set.Index)
	}
}

// parseUVIndex also reports whether entry is a simple index on HTTP, the only kind that Ferry queries.
func parseUVIndex(entry table) (address Address, isSimple bool) {
	address = Address{Address: entry.getString("url"), Origin: entry.describeKey("url"), Name: entry.getString("name")}
	return address, isHTTP(address.Address) && cmp.Or(entry.getString("format"), "simple") == "simple"
}

func isHTTP(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// addUVSources makes sure that no package in tool.uv.sources is looked up in the default index.
func (r *Reader) addUVSources(tool table) {
	sources := tool.getTable("sources")
	for _, key := range sources.listKeys() {
		name, entries := pypi.CanonPackageName(key), sources.getTables(key)
		if len(entries) == 1 {
			if address, found := r.findUVIndex(tool, entries[0]); found {
				r.setPackageIndex(name, address)
				continue
			}
			if location := r.locateUVSource(name, entries[0]); location != (Location{}) {
				r.sourceLocations[name] = location
			}
		}
		r.set.Blocked[name] = fault.Input("%s names a source that Ferry cannot apply here, and %s from an index may be a different package", sources.describeKey(key), name).
			Fix("run 'uv export -o pylock.toml' and name that file, or add '%s @ PATH' to python.packages", name)
	}
}

func (r *Reader) findUVIndex(tool, source table) (Address, bool) {
	var indexes []Address
	for _, entry := range tool.getTables("index") {
		if address, isSimple := parseUVIndex(entry); isSimple {
			indexes = append(indexes, address)
		}
	}
	for _, address := range append(indexes, r.set.NamedIndexes...) {
		if source.hasOnlyKeys("index") && source.values["index"] == address.Name {
			return address, true
		}
	}
	return Address{}, false
}

// locateUVSource returns the zero Location for a source that is conditional or needs version control.
func (r *Reader) locateUVSource(name string, source table) (location Location) {
	dir := filepath.Dir(source.path)
	switch target := cmp.Or(source.getString("path"), source.getString("url")); {
	case !source.hasOnlyKeys("path", "url", "workspace", "editable", "package"):
	case target != "":
		location, _ = locate(target, dir) // a malformed address leaves the package blocked
	case source.isTrue("workspace"):
		_, members := r.findUVWorkspace(dir)
		for _, member := range members {
			if pypi.CanonPackageName(r.loadTable(member, "pyproject.toml").getTable("project").getString("name")) == name {
				location.Path = member
			}
		}
	}
	return location
}

// findUVWorkspace returns the root and the members of the workspace that contains dir, or dir alone.
func (r *Reader) findUVWorkspace(dir string) (root string, members []string) {
	for _, root := range listAncestors(dir) {
		workspace := r.loadTable(root, "pyproject.toml").getTable("tool", "uv", "workspace")
		if workspace.values == nil {
			continue
		}
		excluded := globDirectories(root, workspace.getStrings("exclude"))
		members = slices.DeleteFunc(globDirectories(root, append(workspace.getStrings("members"), ".")), func(member string) bool { return slices.Contains(excluded, member) })
		if slices.ContainsFunc(members, func(member string) bool { return makeAbsolute(member) == makeAbsolute(dir) }) {
			return root, members
		}
		break
	}
	return dir, nil
}

// maxGlobDepth is how many directory levels ** matches.
const maxGlobDepth = 6

func globDirectories(root string, patterns []string) (dirs []string) {
	for _, pattern := range patterns {
		for depth := range maxGlobDepth {
			if depth == 0 || strings.Contains(pattern, "**") {
				files, _ := filepath.Glob(filepath.Join(root, strings.ReplaceAll(pattern, "**", strings.Repeat("*/", depth)+"."), "pyproject.toml")) // uv rejects a malformed pattern
				for _, file := range files {
					dirs = append(dirs, filepath.Dir(file))
				}
			}
		}
	}
	return dirs
}
