package manifest

import (
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
)

// Image is an [[image]] section.
type Image struct {
	Ref string `toml:"ref" jsonschema:"required" doc:"As for docker pull, with a tag or a digest."`
}

func (m *Manifest) validateImages() []error {
	var problems []error
	seen := map[string]bool{}
	for i, image := range m.Images {
		key := fmt.Sprintf("image.%d.ref", i)
		ref, err := name.ParseReference(image.Ref)
		if err != nil {
			problems = append(problems, m.TOML.Errorf(key, "ref is not the name of an image").
				Fix(`write it as for docker pull, in lower case: "registry.example/scoring:1.4"`))
			continue
		}
		if seen[ref.Name()] {
			problems = append(problems, m.TOML.Errorf(key, "the image %s is listed twice", image.Ref).Fix("remove one"))
		}
		seen[ref.Name()] = true
	}
	return problems
}
