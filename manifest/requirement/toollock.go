package requirement

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"ferry/internal/fault"
)

// toolLock is a uv.lock, poetry.lock or pdm.lock. All three list [[package]] tables with a name and a version.
type toolLock struct {
	table
	// updateCommand rewrites the file.
	updateCommand string
	// versions holds the distinct pairs of version and source by package name.
	versions map[string][]string
}

var toolLockFormats = []struct {
	file, updateCommand string
	// readPackage completes the constraint for one [[package]]. It returns false if the package has no fixed files.
	readPackage func(r *Reader, entry table, pin *Requirement) bool
}{
	{"uv.lock", "uv lock", (*Reader).readUVPackage},
	{"poetry.lock", "poetry lock", (*Reader).readPoetryPackage},
	{"pdm.lock", "pdm lock", (*Reader).readPDMPackage},
}

// readAdjacentLocks turns the lock files of the project in dir into constraints. uv keeps its lock in workspaceRoot.
func (r *Reader) readAdjacentLocks(dir, workspaceRoot, projectName string) (locks []toolLock) {
	for _, format := range toolLockFormats {
		lockDir := dir
		if format.file == "uv.lock" {
			lockDir = workspaceRoot
		}
		if !fileExists(lockDir, format.file) {
			continue
		}
		lock := toolLock{table{path: filepath.Join(lockDir, format.file)}, format.updateCommand, map[string][]string{}}
		if _, ok := r.decodeTOML(lock.path, &lock.values); ok && r.checkLockVersion(lock) {
			r.addLockedPackages(lock, projectName, format.readPackage)
			locks = append(locks, lock)
		}
	}
	switch {
	case fileExists(dir, "Pipfile.lock"):
		r.fail(fault.Input("%s pins this project's packages in Pipenv's own format", filepath.Join(dir, "Pipfile.lock")).
			Fix("run '%s' and name that file", exporters["pipfile.lock"]))
	case len(locks) == 0 && fileExists(dir, "pylock.toml") && !r.read["pylock "+filepath.Join(dir, "pylock.toml")]:
		r.readPylock(filepath.Join(dir, "pylock.toml"), true)
	}
	return locks
}

func (r *Reader) checkLockVersion(lock toolLock) bool {
	metadata := lock.getTable("metadata")
	version := cmp.Or(lock.getString("version"), metadata.getString("lock-version"), metadata.getString("lock_version"))
	major, _, _ := strings.Cut(version, ".")
	supported := major == map[string]string{"uv.lock": "1", "poetry.lock": "2", "pdm.lock": "4"}[filepath.Base(lock.path)]
	if !supported {
		r.fail(fault.Input("%s has format version %.20q, which Ferry does not read", lock.path, version).
			Fix("run '%s' and name that file", exporters[filepath.Base(lock.path)]))
	}
	return supported
}

// listLinuxPackages omits the entries that uv resolved only for other operating systems.
func listLinuxPackages(lock table) []table {
	return slices.DeleteFunc(lock.getTables("package"), func(entry table) bool {
		return !Environment{}.MayMatch(joinMarkers(entry.getStrings("resolution-markers"), "or"))
	})
}

func (r *Reader) addLockedPackages(lock toolLock, projectName string, readPackage func(*Reader, table, *Requirement) bool) {
	entries := listLinuxPackages(lock.table)
	for _, entry := range entries {
		name, version := pypi.CanonPackageName(entry.getString("name")), entry.getString("version")+" "+entry.getString("source")
		if !slices.Contains(lock.versions[name], version) {
			lock.versions[name] = append(lock.versions[name], version)
		}
	}
	for _, entry := range entries {
		pin := Requirement{Name: pypi.CanonPackageName(entry.getString("name")), Specifier: "==" + entry.getString("version"), Origin: lock.path}
		if pin.Name == projectName {
			continue
		}
		hasFiles := readPackage(r, entry, &pin)
		isForked := len(lock.versions[pin.Name]) > 1
		if !isForked { // the project's requirements already decide whether the package is installed
			pin.Marker = ""
		}
		switch _, err := parse(pin.String(), ""); {
		case !hasFiles:
			r.set.Blocked[pin.Name] = fault.Input("%s takes %s from a directory or from version control, and %[2]s from an index may be a different package", lock.path, pin.Name).
				Fix("add '%s @ PATH' to python.packages", pin.Name)
		case err != nil:
			r.fail(fault.Input("%s: %.200q %w", lock.path, pin.String(), err).Fix("run '%s'", lock.updateCommand))
		case isForked && (pin.Marker == "" || strings.Contains(pin.Marker, "extra")):
			r.fail(fault.Input("%s has several versions of %s, and no environment marker selects one", lock.path, pin.Name).
				Fix("run '%s' and name that file", exporters[filepath.Base(lock.path)]))
		default:
			r.add(pin, true)
		}
	}
	r.addEnvironments(lock.getStrings("supported-markers"), lock.describeKey("supported-markers"))
}

func (r *Reader) readUVPackage(entry table, pin *Requirement) bool {
	dir, source := filepath.Dir(entry.path), entry.getTable("source")
	pin.Marker = joinMarkers(entry.getStrings("resolution-markers"), "or")
	files := append(entry.getTables("wheels"), entry.getTables("sdist")...)
	pin.addHashes(files)
	if direct := cmp.Or(source.getString("url"), source.getString("path")); direct != "" {
		location, err := locate(direct, dir)
		pin.Source = location
		return err == nil && !source.hasKey("subdirectory")
	}
	if registry, err := locate(source.getString("registry"), dir); err == nil && registry.Path != "" {
		dir = registry.Path
	}
	for _, file := range files {
		digest, _ := strings.CutPrefix(file.getString("hash"), "sha256:")
		locked := lockedFile{URL: file.getString("url"), Path: file.getString("path")}
		if !strings.Contains(digest, ":") {
			locked.Hashes = map[string]string{"sha256": digest}
		}
		pin.Recorded = append(pin.Recorded, locked.location(dir))
	}
	if registry := source.getString("registry"); len(files) == 0 && isHTTP(registry) {
		r.setPackageIndex(pin.Name, Address{Address: registry, Origin: source.describeKey("registry")})
	}
	return source.hasKey("registry")
}

func (r *Reader) readPoetryPackage(entry table, pin *Requirement) bool {
	pin.Marker, _ = entry.values["markers"].(string)
	if byGroup := entry.getTable("markers"); byGroup.values != nil {
		pin.Marker = byGroup.getString("main")
	}
	pin.addHashes(entry.getTables("files"))
	source := entry.getTable("source")
	switch source.getString("type") {
	case "":
	case "legacy":
		r.setPackageIndex(pin.Name, Address{Address: source.getString("url"), Origin: source.describeKey("url")})
	case "url", "file":
		location, err := locate(source.getString("url"), filepath.Dir(entry.path))
		pin.Source = location
		return err == nil
	default:
		return false
	}
	return true
}

func (*Reader) readPDMPackage(entry table, pin *Requirement) bool {
	pin.Marker = entry.getString("marker")
	pin.addHashes(entry.getTables("files"))
	return !slices.ContainsFunc([]string{"path", "url", "git", "hg", "svn", "bzr"}, entry.hasKey)
}

func (r *Requirement) addHashes(files []table) {
	for _, file := range files {
		if digest := strings.ToLower(file.getString("hash")); hash.MatchString(digest) {
			r.Hashes = append(r.Hashes, digest)
		}
	}
}

// checkLockCovers refuses a lock that was written before a dependency was added, since the tool's settings would not apply to that one.
func (r *Reader) checkLockCovers(lock toolLock, dependencies []Requirement) {
	for _, dependency := range dependencies {
		if lock.versions[dependency.Name] == nil && dependency.Marker == "" && !slices.Contains(r.set.Excludes, dependency.Name) {
			r.fail(fault.Input("%s is out of date: it has no %s, which %s requires", lock.path, dependency.Name, dependency.Origin).Fix("run '%s'", lock.updateCommand))
		}
	}
}

// uvLockOptions maps a setting to the key that records it in the [options] table of uv.lock.
var uvLockOptions = map[string]string{
	"resolution": "resolution-mode", "prerelease": "prerelease-mode", "fork-strategy": "fork-strategy",
	"exclude-newer": "exclude-newer", "exclude-newer-package": "exclude-newer-package",
}

// checkUVLockOption refuses a uv.lock that was not resolved with the setting. uv normalizes dates, so they are not compared.
func (r *Reader) checkUVLockOption(settings table, key string) {
	option, options := uvLockOptions[key], r.uvLock.getTable("options")
	if option != "" && (!options.hasKey(option) || !strings.HasPrefix(key, "exclude-newer") && options.getString(option) != settings.getString(key)) {
		r.refuseUVLock(settings.describeKey(key))
	}
}

// checkUVLockIndexes refuses a uv.lock that predates the project's default index or a package's own index.
func (r *Reader) checkUVLockIndexes() {
	stated := append(slices.Clone(r.set.ExtraIndexes), r.set.Index)
	hasOtherIndex, hasStatedIndex := false, false
	for _, entry := range listLinuxPackages(r.uvLock) {
		registry := entry.getTable("source").getString("registry")
		isRegistry := func(address Address) bool { return IsSameIndex(address.Address, registry) }
		switch own, hasOwn := r.set.PackageIndexes[pypi.CanonPackageName(entry.getString("name"))]; {
		case !isHTTP(registry):
		case hasOwn && !isRegistry(own):
			r.refuseUVLock(own.Origin)
		case slices.ContainsFunc(stated, isRegistry):
			hasStatedIndex = true
		case !slices.ContainsFunc(r.set.NamedIndexes, isRegistry):
			hasOtherIndex = true
		}
	}
	if r.set.IndexIsConfigured && hasOtherIndex && !hasStatedIndex {
		r.refuseUVLock(r.set.Index.Origin)
	}
}

func (r *Reader) refuseUVLock(setting string) {
	r.fail(fault.Input("%s is out of date: it was not resolved with %s", r.uvLock.path, setting).Fix("run 'uv lock'"))
}
