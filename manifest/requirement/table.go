package requirement

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// table is a TOML table of another tool's settings. It is untyped, so that unknown keys can be refused by name.
// values is nil if the table or its file does not exist.
type table struct {
	path, prefix string
	values       map[string]any
}

var resolverTable = regexp.MustCompile(`tool\.(uv|poetry|pdm)`)

// loadTable reads an optional file. It does not add the file to Set.Files: only the settings that apply make a lock stale.
func (r *Reader) loadTable(dir, name string) table {
	t := table{path: filepath.Join(dir, name)}
	if _, err := os.Stat(t.path); errors.Is(err, fs.ErrNotExist) {
		return t
	}
	text, err := textfile.ReadPlain(t.path)
	if err == nil {
		t.values = map[string]any{}
		if err = unmarshalTOML(t.path, text, &t.values); name == "pyproject.toml" && !resolverTable.MatchString(text) {
			return t // a malformed file without resolver settings, such as a template, affects nothing
		}
	}
	if err != nil && r.firstTime("error "+t.path) {
		r.fail(err)
	}
	return t
}

func (t table) listKeys() []string { return slices.Sorted(maps.Keys(t.values)) }

func (t table) hasKey(key string) bool { return t.values[key] != nil }

func (t table) hasOnlyKeys(keys ...string) bool {
	return !slices.ContainsFunc(t.listKeys(), func(key string) bool { return !slices.Contains(keys, key) })
}

// describeKey returns the file and the full name of key.
func (t table) describeKey(key string) string { return t.path + ": " + t.prefix + key }

func (t table) getTable(keys ...string) table {
	for _, key := range keys {
		values, _ := t.values[key].(map[string]any)
		t = table{t.path, t.prefix + key + ".", values}
	}
	return t
}

// getList treats a single value as a list of one.
func (t table) getList(key string) []any {
	if list, isList := t.values[key].([]any); isList || !t.hasKey(key) {
		return list
	}
	return []any{t.values[key]}
}

func (t table) getTables(key string) (tables []table) {
	for _, item := range t.getList(key) {
		values, _ := item.(map[string]any)
		tables = append(tables, table{t.path, t.prefix + key + ".", values})
	}
	return tables
}

// getStrings formats values of other types, so that they fail validation and are not dropped.
func (t table) getStrings(key string) (texts []string) {
	for _, item := range t.getList(key) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func (t table) getString(key string) string { return strings.Join(t.getStrings(key), " ") }

func (t table) isTrue(key string) bool { return t.values[key] == true }

// isEmpty reports whether key is absent, false, or an empty list or table.
func (t table) isEmpty(key string) bool {
	if values, isTable := t.values[key].(map[string]any); isTable {
		return len(values) == 0
	}
	return len(t.getList(key)) == 0 || t.values[key] == false
}

func (r *Reader) refuseKey(t table, key, hint string) {
	r.fail(fault.Input("%s can change which packages are installed, and Ferry cannot apply it", t.describeKey(key)).Fix("%s", hint))
}

// refuseUnknownKeys refuses each non-empty key that is not in the space-separated knownKeys.
func (r *Reader) refuseUnknownKeys(t table, knownKeys, hint string) {
	for _, key := range t.listKeys() {
		if !slices.Contains(strings.Fields(knownKeys), key) && !t.isEmpty(key) {
			r.refuseKey(t, key, hint)
		}
	}
}

// listAncestors returns dir and its parents, nearest first. They are relative if dir is.
func listAncestors(dir string) []string {
	dirs := []string{dir}
	for absolute := makeAbsolute(dir); filepath.Dir(absolute) != absolute; absolute = filepath.Dir(absolute) {
		dir = filepath.Join(dir, "..")
		dirs = append(dirs, dir)
	}
	return dirs
}

func makeAbsolute(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func fileExists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
