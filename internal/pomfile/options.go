package pomfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The environment variables that Maven's launcher adds to its own command line and to the JVM's.
const (
	ArgumentsVariable  = "MAVEN_ARGS"
	JVMOptionsVariable = "MAVEN_OPTS"
)

// Option is a command-line option of Maven. Name is its short form, such as "-D".
type Option struct{ Name, Value string }

// modelOptions lists the long and short form of each option that affects the model.
var modelOptions = [][2]string{{"--define", "-D"}, {"--activate-profiles", "-P"}, {"--projects", "-pl"}, {"--global-settings", "-gs"}, {"--settings", "-s"}}

// ParseOptions returns the options among arguments that affect the model, in order.
func ParseOptions(arguments []string) (options []Option) {
	for i, argument := range arguments {
		for _, forms := range modelOptions {
			value, found := strings.CutPrefix(argument, forms[0])
			if !found {
				value, found = strings.CutPrefix(argument, forms[1])
			}
			if found && value == "" && i+1 < len(arguments) {
				value = arguments[i+1]
			}
			if found {
				options = append(options, Option{forms[1], strings.TrimSpace(strings.TrimPrefix(value, "="))})
			}
		}
	}
	return options
}

// FindBaseDirectory returns the directory whose .mvn applies to a POM: the nearest that has one, or else the POM's own.
func FindBaseDirectory(pom string) string {
	start, _ := filepath.Abs(filepath.Dir(pom)) // fails only without a working directory
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".mvn")); err == nil && info.IsDir() {
			return dir
		}
	}
	return start
}

// FindUserHome returns Maven's user.home, or "" if there is none.
func FindUserHome() string {
	home, _ := os.UserHomeDir()
	for _, option := range strings.Fields(os.Getenv(JVMOptionsVariable)) {
		if value, found := strings.CutPrefix(option, "-Duser.home="); found {
			home = value
		}
	}
	return home
}

// SettingsFiles are the paths of Maven's two settings files. Either may be "" or name no file.
type SettingsFiles struct{ User, Global string }

// FindDefaultSettings returns the files that the mvn on PATH reads if no option names others.
func FindDefaultSettings() (files SettingsFiles) {
	if home := FindUserHome(); home != "" {
		files.User = filepath.Join(home, ".m2", "settings.xml")
	}
	// This package must not link os/exec, which has LookPath. Maven's bin has a file named mvn on Windows too.
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if launcher, err := filepath.EvalSymlinks(filepath.Join(dir, "mvn")); err == nil && filepath.IsAbs(launcher) {
			files.Global = filepath.Join(launcher, "..", "..", "conf", "settings.xml")
			break
		}
	}
	return files
}

// NamesMachineSettings reports whether an option of MAVEN_ARGS replaces a default settings file for every project.
func (o Option) NamesMachineSettings() bool {
	return (o.Name == "-s" || o.Name == "-gs") && filepath.IsAbs(o.Value)
}

// FindMachineSettings returns the files that MAVEN_ARGS names by absolute paths, or else the defaults.
func FindMachineSettings() SettingsFiles {
	files := FindDefaultSettings()
	for _, option := range ParseOptions(strings.Fields(os.Getenv(ArgumentsVariable))) {
		if option.NamesMachineSettings() {
			files.setPath(option.Name, option.Value)
		}
	}
	return files
}

// setPath ignores an option that names no settings file.
func (f *SettingsFiles) setPath(optionName, path string) {
	switch optionName {
	case "-s":
		f.User = path
	case "-gs":
		f.Global = path
	}
}

// FindSettings returns the files that MAVEN_ARGS or .mvn/maven.config names for a POM, or else the defaults.
func FindSettings(pom string) SettingsFiles {
	files, base := FindDefaultSettings(), FindBaseDirectory(pom)
	config, _ := os.ReadFile(filepath.Join(base, ".mvn", "maven.config")) // the file is optional
	lines := strings.FieldsFunc(string(config), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, option := range slices.Concat(ParseOptions(lines), ParseOptions(strings.Fields(os.Getenv(ArgumentsVariable)))) {
		path := option.Value
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(pom), path)
		}
		files.setPath(option.Name, path)
	}
	return files
}
