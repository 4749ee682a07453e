package manifest

import (
	"maps"
	"slices"

	"ferry/internal/content"
)

// Choices returns the words that some keys of bundle.toml take, in any letter case.
func Choices() map[string][]string {
	choices := map[string][]string{
		"target.arch": slices.Concat(architectures, slices.Sorted(maps.Keys(archAliases))),
		"file.roles":  content.Roles,
	}
	for kind := range runtimeRules {
		section := Section{Kind: kind}
		choices[section.Key("source")] = section.knownSources()
	}
	return choices
}
