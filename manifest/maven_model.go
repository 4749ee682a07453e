package manifest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/maven"

	"ferry/internal/fault"
	"ferry/internal/pomfile"
)

// MavenModel records where Maven's effective model of maven.projects came from,
// so that a stale lock is detected without running Maven.
type MavenModel struct {
	// Properties are the only ones that count in a machine's settings and environment, so that the lock is valid on other machines.
	Properties []string     `toml:"properties"`
	Inputs     []MavenInput `toml:"input"`
	// Repositories lists those that supplied a file.
	Repositories []MavenRepository `toml:"repository,omitempty"`
}

// MavenRepository is a URL without credentials, and the id under which Maven's settings may have them.
type MavenRepository struct {
	ID  string `toml:"id"`
	URL string `toml:"url"`
}

// MavenInput is a file or an environment variable that Maven read.
type MavenInput struct {
	Type string `toml:"type"`
	Name string `toml:"name"`
	// Digest is "" if the input is absent or has no effect.
	Digest string `toml:"digest,omitempty"`
}

// The types of MavenInput. Unless stated otherwise, Name is a path as Manifest.Origin returns it.
const (
	MavenInputPOM             = "pom"
	MavenInputConfig          = "config"           // the .mvn directory that applies to the named POM
	MavenInputActivationFile  = "activation-file"  // only its existence counts
	MavenInputSettings        = "settings"         // a project's file, named by --settings or --global-settings
	MavenInputDefaultSettings = "default-settings" // Name is MavenUserSettings or MavenGlobalSettings
	MavenInputEnvironment     = "environment"      // Name is the variable
)

// The names of the default settings files, whose paths differ between machines.
const (
	MavenUserSettings   = "~/.m2/settings.xml"
	MavenGlobalSettings = "${maven.home}/conf/settings.xml"
)

var settingsCredentials = regexp.MustCompile(`(?s)<servers>.*?</servers>|<proxies>.*?</proxies>|[^/@<>\s]+:[^/@<>\s]*@`)

// ListChangedMavenInputs describes each recorded input whose digest is now different.
func (m *Manifest) ListChangedMavenInputs(model *MavenModel) (changed []string, err error) {
	for _, input := range model.Inputs {
		digest, err := m.HashMavenInput(input, model.Properties)
		if err != nil {
			return nil, err
		}
		if digest != input.Digest && input.Type == MavenInputConfig {
			changed = append(changed, "the .mvn directory of "+input.Name)
		} else if digest != input.Digest {
			changed = append(changed, input.Name)
		}
	}
	return changed, nil
}

// HashMavenInput returns the current digest of an input. Credentials do not count:
// they could be guessed from a digest, and a new password must not make the lock stale.
func (m *Manifest) HashMavenInput(input MavenInput, properties []string) (string, error) {
	text, err := m.readMavenInput(input, properties)
	if err != nil {
		return "", fault.Input("cannot read %s, which Maven uses for maven.projects: %w", input.Name, err).Fix("correct the file or its permissions")
	}
	if text == "" {
		return "", nil
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text))), nil
}

func (m *Manifest) readMavenInput(input MavenInput, properties []string) (string, error) {
	path := m.TOML.Path(input.Name)
	switch input.Type {
	case MavenInputConfig:
		var all string
		for _, name := range []string{"maven.config", "jvm.config", "extensions.xml"} {
			text, err := readOptionalText(filepath.Join(pomfile.FindBaseDirectory(path), ".mvn", name))
			if err != nil {
				return "", err
			}
			all += text + "\x00"
		}
		return strings.TrimRight(all, "\x00"), nil
	case MavenInputActivationFile:
		if _, err := os.Stat(path); err == nil {
			return "exists", nil
		}
		return "", nil
	case MavenInputSettings:
		text, err := readOptionalText(path)
		return settingsCredentials.ReplaceAllString(text, ""), err
	case MavenInputDefaultSettings:
		if input.Name == MavenGlobalSettings {
			return describeProfiles(pomfile.FindMachineSettings().Global, properties)
		}
		return describeProfiles(pomfile.FindMachineSettings().User, properties)
	case MavenInputEnvironment:
		if slices.Contains(properties, EnvironmentPrefix+input.Name) {
			return settingsCredentials.ReplaceAllString(os.Getenv(input.Name), ""), nil
		}
		return describeOptions(input.Name, properties), nil
	}
	return readOptionalText(path)
}

// readOptionalText returns "" for a missing file. Line endings and a UTF-8 byte order mark do not count.
func readOptionalText(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"), err
}

// describeOptions returns the options in an environment variable that affect the model.
func describeOptions(variable string, properties []string) (text string) {
	for _, option := range pomfile.ParseOptions(strings.Fields(os.Getenv(variable))) {
		property, _, _ := strings.Cut(option.Value, "=")
		if option.Name == "-D" && slices.Contains(properties, property) ||
			option.Name != "-D" && variable == pomfile.ArgumentsVariable && !option.NamesMachineSettings() {
			text += option.Name + option.Value + "\n"
		}
	}
	return settingsCredentials.ReplaceAllString(text, "")
}

// describeProfiles returns the properties and active profiles of a machine's settings. Its repositories and mirrors
// are omitted, so that a lock stays valid on a machine that reaches the same files another way.
func describeProfiles(path string, properties []string) (text string, err error) {
	var settings struct {
		Profiles       []maven.Profile `xml:"profiles>profile"`
		ActiveProfiles []maven.String  `xml:"activeProfiles>activeProfile"`
	}
	if err := pomfile.Read(path, &settings); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for _, profile := range settings.Profiles {
		var assignments string
		for _, property := range profile.Properties.Properties {
			if slices.Contains(properties, property.Name) {
				assignments += property.Name + "=" + property.Value + "\n"
			}
		}
		if assignments != "" {
			text += fmt.Sprintf("%s %q\n%s", profile.ID, profile.Activation, assignments)
		} else {
			settings.ActiveProfiles = slices.DeleteFunc(settings.ActiveProfiles, func(id maven.String) bool { return id == profile.ID })
		}
	}
	for _, id := range settings.ActiveProfiles {
		text += "-P" + string(id) + "\n"
	}
	return settingsCredentials.ReplaceAllString(text, ""), nil
}
