package hosts

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
	"ferry/templates"
)

// Overrides maps a config file's name, such as "hdfs-site", to the settings that replace Ferry's.
type Overrides map[string]map[string]string

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// With returns a copy in which later settings win.
func (o Overrides) With(later Overrides) Overrides {
	merged := Overrides{}
	for _, layer := range []Overrides{o, later} {
		for file, settings := range layer {
			if merged[file] == nil {
				merged[file] = map[string]string{}
			}
			maps.Copy(merged[file], settings)
		}
	}
	return merged
}

func (l *loader) roleOverrides() map[string]Overrides {
	byRole := map[string]Overrides{}
	for _, role := range slices.Sorted(maps.Keys(l.document.Roles)) {
		key := "role." + role
		name := l.choice(key, role, content.Roles...)
		byRole[name] = byRole[name].With(l.overrides(key+".config", l.document.Roles[role].Config))
	}
	return byRole
}

func (l *loader) overrides(key string, tables configTables) Overrides {
	overrides := Overrides{}
	for _, written := range slices.Sorted(maps.Keys(tables)) {
		file, tableKey := tomlfile.Word(written), key+"."+written
		if !slices.Contains(templates.Overridable, file) {
			l.problem(tableKey, "unknown config file %q", written).Fix("%s", tomlfile.Hint(file, templates.Overridable))
			continue
		}
		settings := map[string]string{}
		flatten("", tables[written], settings)
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			l.checkSetting(tableKey+"."+name, file, name, settings[name])
		}
		overrides = overrides.With(Overrides{file: settings})
	}
	return overrides
}

func (l *loader) checkSetting(key, file, name, value string) {
	switch {
	case templates.IsEnvironment(file) && !variableName.MatchString(name):
		l.problem(key, "%q cannot name an environment variable", name).Fix("use letters, digits and underscores")
	case file == templates.SparkDefaults && !strings.HasPrefix(name, "spark."):
		l.problem(key, "Spark would ignore %q", name).Fix(`its settings start with "spark."`)
	case strings.ContainsFunc(name+value, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }):
		l.problem(key, "%q holds a control character", name).Fix("put text with backslashes in single quotes")
	default:
		l.written = append(l.written, writtenOverride{key, file, name, value})
	}
}

// flatten rejoins the dotted keys that TOML splits when they are written without quotes.
func flatten(prefix string, table map[string]any, into map[string]string) {
	for key, value := range table {
		switch value := value.(type) {
		case map[string]any:
			flatten(prefix+key+".", value, into)
		case []any:
			items := make([]string, len(value))
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			into[prefix+key] = strings.Join(items, ",")
		default:
			into[prefix+key] = fmt.Sprint(value)
		}
	}
}
