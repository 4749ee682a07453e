// Package schemas holds the JSON schemas with which editors check bundle.toml and cluster.toml.
// They are generated ahead of time, so that neither program links the generator.
package schemas

import (
	_ "embed"
	"os"
	"path/filepath"

	"ferry/internal/outfile"
)

//go:generate go run ./generate

var (
	//go:embed bundle.schema.json
	bundle string
	//go:embed cluster.schema.json
	cluster string

	// Bundle is the schema of bundle.toml.
	Bundle = Schema{"bundle", bundle}
	// Cluster is the schema of cluster.toml.
	Cluster = Schema{"cluster", cluster}
)

// Schema is the schema of NAME.toml.
type Schema struct{ Name, JSON string }

// File returns the name that the schema has beside a TOML file.
func (s Schema) File() string { return s.Name + ".schema.json" }

// Directive returns the first line of a TOML file that has the schema beside it, as Taplo and Tombi read it.
func (s Schema) Directive() string { return "#:schema ./" + s.File() }

// WriteWith writes a new TOML file that names the schema, and the schema beside it. It replaces neither, and returns the schema's path.
func (s Schema) WriteWith(path, text string) (string, error) {
	if err := outfile.WriteNew(path, []byte(s.Directive()+"\n\n"+text)); err != nil {
		return "", err
	}
	beside := filepath.Join(filepath.Dir(path), s.File())
	if _, err := os.Lstat(beside); err == nil {
		return beside, nil
	}
	return beside, outfile.WriteNew(beside, []byte(s.JSON))
}
