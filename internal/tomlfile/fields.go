package tomlfile

import (
	"reflect"
	"strings"
)

// descend follows a key through a decoding target. It returns the last type reached and
// the part of the key that this type does not have.
func descend(t reflect.Type, key []string) (reached reflect.Type, rest []string) {
	for i, part := range key {
		t = element(t)
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		field, known := fieldsOf(t)[strings.ToLower(part)]
		if !known {
			return t, key[i:]
		}
		t = field
	}
	return t, nil
}

func element(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for key := range fieldsOf(t) {
		keys = append(keys, key)
	}
	return keys
}

// describe says how a value of type t is written.
func describe(t reflect.Type, key string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case kind == reflect.Slice && element(t).Kind() == reflect.Struct:
		return "each entry as a [[" + key + "]] section, with double brackets"
	case kind == reflect.Slice:
		return `a list, such as ["a", "b"]`
	case kind == reflect.Struct || kind == reflect.Map:
		return "it as a [" + key + "] section, with single brackets"
	case kind == reflect.Bool:
		return "true or false, without quotes"
	case kind == reflect.String:
		return "text in quotes"
	default:
		return "a whole number, without quotes"
	}
}
