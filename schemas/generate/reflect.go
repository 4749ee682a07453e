package main

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"github.com/invopop/jsonschema"

	"ferry/internal/tomlfile"
)

// Taplo documents draft 4 and also runs draft 7. Of the later keywords only "if" and "then" are used, which draft 4 passes over.
const draft = "http://json-schema.org/draft-07/schema#"

func (s source) generate() ([]byte, error) {
	reflector := jsonschema.Reflector{
		FieldNameTag: "toml", Anonymous: true, DoNotReference: true, RequiredFromJSONSchemaTags: true,
		Mapper: lenientTypes,
		LookupComment: func(t reflect.Type, name string) string {
			if name == "" {
				return ""
			}
			field, _ := t.FieldByName(name)
			return field.Tag.Get("doc")
		},
	}
	root := reflector.Reflect(s.document)
	root.Version, root.Title = draft, "Ferry's "+s.Name+".toml"
	s.refine(root, "")
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func lenientTypes(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[tomlfile.Text]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "number"}}}
	case reflect.TypeFor[tomlfile.List]():
		return oneOrMany(&jsonschema.Schema{Type: "string"})
	}
	return nil
}

func oneOrMany(item *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: item}, item}}
}

// refine adds what the types do not say: the choices, and that letter case does not count.
func (s source) refine(schema *jsonschema.Schema, key string) {
	words := s.choices[key]
	switch {
	case schema.Items != nil:
		s.refine(schema.Items, key)
	case schema.Type == "object":
		s.refineTable(schema, key)
	case words != nil && schema.Type == "string":
		schema.Type, schema.AnyOf = "", oneOf(words).AnyOf
	case words != nil:
		schema.AnyOf = oneOrMany(oneOf(words)).AnyOf
	}
}

func (s source) refineTable(table *jsonschema.Schema, key string) {
	if table.Properties != nil {
		for name, property := range table.Properties.FromOldest() {
			s.refine(property, strings.TrimPrefix(key+"."+name, "."))
		}
	} else if names := s.choices[key]; names != nil { // a map with known keys
		value := table.AdditionalProperties
		s.refine(value, key+".*")
		value.Description = table.Description
		table.Properties, table.AdditionalProperties = jsonschema.NewProperties(), jsonschema.FalseSchema
		for _, name := range names {
			table.Properties.Set(name, value)
		}
	} else {
		table.AdditionalProperties = jsonschema.TrueSchema // Tombi warns unless this is said
		return
	}
	// A key in another case is let through unchecked, since a second copy of its schema would report each mistake twice.
	var names []string
	for name := range table.Properties.KeysFromOldest() {
		names = append(names, name)
	}
	table.PatternProperties = map[string]*jsonschema.Schema{"^" + inAnyCase(names...) + "$": {AdditionalProperties: jsonschema.TrueSchema}}
	for _, name := range table.Required {
		absent := &jsonschema.Schema{PatternProperties: map[string]*jsonschema.Schema{"^" + inAnyCase(name) + "$": jsonschema.FalseSchema}}
		table.AllOf = append(table.AllOf, &jsonschema.Schema{If: absent, Then: &jsonschema.Schema{Required: []string{name}}})
	}
	table.Required = nil
}

// oneOf offers the words to an editor, and accepts them as tomlfile.Word does.
func oneOf(words []string) *jsonschema.Schema {
	listed := &jsonschema.Schema{Type: "string"}
	for _, word := range words {
		listed.Enum = append(listed.Enum, word)
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{listed, {Type: "string", Pattern: `^\s*` + inAnyCase(words...) + `\s*$`}}}
}

var letter = regexp.MustCompile(`[a-z]`)

// inAnyCase spells out what a flag would say, since the patterns of JSON Schema have none.
func inAnyCase(words ...string) string {
	return "(" + letter.ReplaceAllStringFunc(strings.Join(words, "|"), func(l string) string { return "[" + l + strings.ToUpper(l) + "]" }) + ")"
}
