package templates

import (
	"encoding/xml"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"
)

// The files of settings that cluster.toml can override.
const (
	SparkDefaults     = "spark-defaults"
	SparkEnv          = "spark-env"
	CoreSite          = "core-site"
	HDFSSite          = "hdfs-site"
	YARNSite          = "yarn-site"
	HiveSite          = "hive-site"
	HadoopEnv         = "hadoop-env"
	HadoopPolicy      = "hadoop-policy"
	CapacityScheduler = "capacity-scheduler"
)

// Overridable lists those files.
var Overridable = []string{SparkDefaults, SparkEnv, CoreSite, HDFSSite, YARNSite, HiveSite, HadoopEnv, HadoopPolicy, CapacityScheduler}

// A settings template has a "key = value" on each line. This mark precedes those that no override
// may change; with no value, such a line leaves the program's own default.
const managedMark = "! "

const notice = "Written by Ferry. To change it, edit cluster.toml and run ferry-install apply."

type setting struct{ key, value string }

// effective lists a file's defaults that stand, and then its overrides.
func effective(file string, values Values, overrides map[string]string) []setting {
	var settings []setting
	for line := range strings.Lines(File(file, values)) {
		key, value, isSetting := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), managedMark), " = ")
		if _, overridden := overrides[key]; isSetting && !overridden && !strings.HasPrefix(key, "#") {
			settings = append(settings, setting{key, value})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		settings = append(settings, setting{key, overrides[key]})
	}
	return settings
}

// Setting returns the value that a key has in one of the Overridable files, or "".
func Setting(file, key string, values Values, overrides map[string]string) string {
	for _, s := range effective(file, values, overrides) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// Settings renders one of the Overridable files, and returns its name on a host and its text.
func Settings(file string, values Values, overrides map[string]string) (name, text string) {
	settings := effective(file, values, overrides)
	switch {
	case file == SparkDefaults:
		return file + ".conf", asProperties(settings)
	case file == SparkEnv:
		return file + ".sh", asShell(settings) + File("tag-python-driver", values)
	case IsEnvironment(file):
		return file + ".sh", asShell(settings)
	default:
		return file + ".xml", asXML(settings)
	}
}

// IsEnvironment reports whether a file's settings are environment variables.
func IsEnvironment(file string) bool { return file == SparkEnv || file == HadoopEnv }

// IsManaged reports whether any file's template marks a setting. Hadoop merges its files, so the file is irrelevant.
// name has no member suffix.
func IsManaged(name string) bool { return managedNames()[name] }

var managedNames = sync.OnceValue(func() map[string]bool {
	markedName := regexp.MustCompile(`(?m)(?:^|}})` + managedMark + `([\w.-]+)`)
	names := map[string]bool{}
	for _, file := range Overridable {
		source, _ := sources.ReadFile("settings/" + file)
		for _, match := range markedName.FindAllSubmatch(source, -1) {
			names[TrimMemberSuffix(string(match[1]))] = true
		}
	}
	return names
})

// memberSuffix is how Hadoop gives a setting to Ferry's nameservice, or to one of its masters.
var memberSuffix = regexp.MustCompile(`^((?:dfs|fs|ha|hadoop|yarn)\..+?)(?:\.ferry(?:\.[\w-]+)?|\.(?:nn|rm)[0-9]+)$`)

// TrimMemberSuffix returns a Hadoop key without a suffix such as ".ferry.nn1" or ".rm2".
func TrimMemberSuffix(key string) string { return memberSuffix.ReplaceAllString(key, "$1") }

var (
	propertyValue = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	propertyKey   = strings.NewReplacer(" ", `\ `, "=", `\=`, ":", `\:`)
)

func asProperties(settings []setting) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", notice)
	for _, s := range settings {
		value := propertyValue.Replace(s.value)
		if strings.IndexAny(value, " =:") == 0 {
			value = `\` + value
		}
		fmt.Fprintf(&text, "%s %s\n", propertyKey.Replace(propertyValue.Replace(s.key)), value)
	}
	return text.String()
}

func asShell(settings []setting) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", notice)
	for _, s := range settings {
		value := shellescape.Quote(s.value)
		if s.key == "SPARK_SUBMIT_OPTS" { // the launchers pass the submission id in it
			value = `"${SPARK_SUBMIT_OPTS-} "` + value
		}
		fmt.Fprintf(&text, "export %s=%s\n", s.key, value)
	}
	return text.String()
}

func asXML(settings []setting) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s<!-- %s -->\n<configuration>\n", xml.Header, notice)
	for _, s := range settings {
		fmt.Fprintf(&text, "  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n", escapeXML(s.key), escapeXML(s.value))
	}
	text.WriteString("</configuration>\n")
	return text.String()
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.String()
}
