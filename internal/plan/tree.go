package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"ferry/internal/node"
)

// layoutVersion enters every tree's name. Raise it when the same inputs should give another tree.
const layoutVersion = 1

// treeName names a tree by a label for people and a digest of its inputs.
func treeName(label string, inputs ...any) string { return label + "-" + digestOf(inputs...)[:16] }

func digestOf(inputs ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode([]any{layoutVersion, inputs}); err != nil {
		panic(err) // the inputs are plain data
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// generatedTree names a tree whose files mention its own name, by first building it under none.
func (p *planner) generatedTree(label string, build func(name string) node.Tree) node.Tree {
	name := treeName(label, p.digestSecret.hashTree(build("")))
	tree := build(name)
	tree.Name = name
	return tree
}

func textFile(path, text string) node.File { return node.File{Path: path, Text: text, Mode: 0o644} }

func script(path, text string) node.File { return node.File{Path: path, Text: text, Mode: 0o755} }
