package hosts

import (
	"regexp"
	"strings"

	"ferry/templates"
)

// assignment is one setting that an override gives a value, directly or through another setting.
type assignment struct {
	// name is the setting's current name, without a suffix for Ferry's nameservice or one of its masters.
	name, value string
	// file is the config file of the override.
	file string
	// variable is the environment variable or Spark property whose options contain the assignment, if any.
	variable string
}

// deprecatedNames maps the aliases that Hadoop and Hive accept for managed settings to the current names.
var deprecatedNames = map[string]string{
	"fs.default.name":               "fs.defaultFS",
	"dfs.name.dir":                  "dfs.namenode.name.dir",
	"dfs.name.edits.dir":            "dfs.namenode.edits.dir",
	"dfs.data.dir":                  "dfs.datanode.data.dir",
	"fs.checkpoint.dir":             "dfs.namenode.checkpoint.dir",
	"fs.checkpoint.edits.dir":       "dfs.namenode.checkpoint.edits.dir",
	"dfs.federation.nameservices":   "dfs.nameservices",
	"dfs.federation.nameservice.id": "dfs.nameservice.id",
	"slave.host.name":               "dfs.datanode.hostname",
	"metastore.thrift.uris":         "hive.metastore.uris",
	"metastore.thrift.port":         "hive.metastore.port",
	"metastore.warehouse.dir":       "hive.metastore.warehouse.dir",
}

var (
	// forwardingPrefix makes Spark copy a property into Hadoop's configuration or a process's environment.
	forwardingPrefix = regexp.MustCompile(`^spark\.(?:hadoop\.|executorEnv\.|yarn\.appMasterEnv\.|(hive\.))`)
	// optionsName matches the settings whose value is part of a command line.
	optionsName = regexp.MustCompile(`(_OPTS|_OPTIONS|_SUBMIT_ARGS|JavaOptions|[.-]opts)$`)
	// sparkFlags rewrites spark-submit's flags as system properties.
	sparkFlags = strings.NewReplacer("--conf ", "-D", "--conf=", "-D", "--master ", "-Dspark.master=", "--master=", "-Dspark.master=")
	unquote    = strings.NewReplacer(`"`, "", `'`, "")
)

// listAssignments returns the override itself, followed by each option in its value.
// A JVM option other than -D becomes an assignment whose name is the text before its first "=" or ":".
func listAssignments(file, key, value string) []assignment {
	direct := assignment{name: resolveName(key), value: strings.TrimSpace(value), file: file}
	assignments := []assignment{direct}
	if !optionsName.MatchString(direct.name) {
		return assignments
	}
	for option := range strings.FieldsSeq(sparkFlags.Replace(strings.Join(strings.Fields(unquote.Replace(value)), " "))) {
		name, argument, _ := strings.Cut(option, "=")
		if property, isProperty := strings.CutPrefix(name, "-D"); isProperty {
			name = property
		} else if name, argument, _ = strings.Cut(option, ":"); !strings.HasPrefix(name, "-") {
			continue
		}
		for _, nested := range listAssignments(file, name, argument) {
			nested.variable = direct.name
			assignments = append(assignments, nested)
		}
	}
	return assignments
}

// resolveName returns the name under which a key takes effect.
func resolveName(key string) string {
	name := templates.TrimMemberSuffix(forwardingPrefix.ReplaceAllString(strings.TrimSpace(key), "$1"))
	if current, deprecated := deprecatedNames[name]; deprecated {
		return current
	}
	return name
}
