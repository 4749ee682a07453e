package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/redact"
)

// EnvironmentPrefix begins the name of a Maven property that is an environment variable.
const EnvironmentPrefix = "env."

var (
	xmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// textElement captures the name and text of an element that refers to a property.
	textElement       = regexp.MustCompile(`<([\w.-]+)>([^<]*\$\{[^<]*)<`)
	propertyReference = regexp.MustCompile(`\$\{([^{}]+)\}`)
	// selectingElement matches coordinates, also in a plugin's configuration, and what decides whether a module or a plugin runs.
	selectingElement = regexp.MustCompile(`^(groupId|artifactId|version|classifier|type|scope|optional|packaging|module|phase|skip\w*|exists|missing|activeProfile|artifact|\w+(Version|Artifact))$`)
	activation       = regexp.MustCompile(`(?s)<activation>.*?</activation>`)
	// activatingProperty captures the property in an activation.
	activatingProperty = regexp.MustCompile(`(?s)<property>.*?<name>\s*!?([^<\s]+)`)
	// machineProperty matches what Maven computes, and what describes the JVM, the user or a CI job.
	machineProperty = regexp.MustCompile(`^(project|pom|java|user)\.|^basedir$|^env\.(CI|\w*HOME|(CI|BUILD|GITHUB|GITLAB|JENKINS)_\w+)$`)
)

// implicitProperties change what the default plugins download, although no POM refers to them.
var implicitProperties = []string{"maven.test.skip", "scala.version", "skipTests"}

// AddProperties adds the properties that select artifacts, modules or profiles in documents, directly or through other properties.
// documents are POMs and settings files, before interpolation.
func (model *MavenModel) AddProperties(documents []string) {
	text := xmlComment.ReplaceAllString(strings.Join(documents, ""), "")
	selecting := map[string]bool{}
	for _, name := range slices.Concat(model.Properties, implicitProperties) {
		selecting[name] = true
	}
	for _, condition := range activation.FindAllString(text, -1) {
		if match := activatingProperty.FindStringSubmatch(condition); match != nil {
			selecting[match[1]] = true
		}
	}
	elements := textElement.FindAllStringSubmatch(text, -1)
	for previousCount := 0; previousCount != len(selecting); {
		previousCount = len(selecting)
		for _, element := range elements {
			if selecting[element[1]] || selectingElement.MatchString(element[1]) {
				for _, reference := range propertyReference.FindAllStringSubmatch(element[2], -1) {
					selecting[reference[1]] = true
				}
			}
		}
	}
	model.Properties = slices.DeleteFunc(slices.Sorted(maps.Keys(selecting)), func(name string) bool {
		return machineProperty.MatchString(name) || redact.IsSecret(name)
	})
}
