// Package tomlfile decodes TOML strictly, with errors that give file, line and a suggestion.
package tomlfile

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// Decode reads path into the struct that into points to, and reports all unknown keys together.
func Decode(path string, into any) (*File, error) {
	text, err := textfile.ReadPlain(path)
	if err != nil {
		return nil, err
	}
	file := &File{Name: path, text: []byte(text)}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().EnableUnmarshalerInterface().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var problems []error
		for i := range unknown.Errors {
			problems = append(problems, file.unknownKey(&unknown.Errors[i], reflect.TypeOf(into)))
		}
		return nil, errors.Join(problems...)
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		return nil, file.malformed(malformed, reflect.TypeOf(into))
	}
	if err != nil {
		return nil, fault.Input("%s: %w", path, err)
	}
	return file, nil
}

func (f *File) unknownKey(problem *toml.DecodeError, root reflect.Type) error {
	line, _ := problem.Position()
	table, rest := descend(root, problem.Key())
	err := f.errorAt(line, "unknown key %q", strings.Join(problem.Key(), "."))
	if len(rest) == 0 {
		return err.Fix("remove it")
	}
	if slices.Contains(keysOf(element(root)), rest[0]) && Suggest(rest[0], keysOf(table)) == "" {
		return err.Fix("move it above the first [table]; a key belongs to the table before it")
	}
	return err.Fix("%s", Hint(rest[0], keysOf(table)))
}

func (f *File) malformed(problem *toml.DecodeError, root reflect.Type) error {
	line, column := problem.Position()
	cause := strings.TrimPrefix(problem.Error(), "toml: ")
	if strings.Contains(cause, "UTF-8") {
		return f.errorAt(line, "this line is not UTF-8").Fix("save the file as UTF-8")
	}
	if field, rest := descend(root, problem.Key()); len(problem.Key()) > 0 && len(rest) == 0 && strings.HasPrefix(cause, "cannot ") {
		key := strings.Join(problem.Key(), ".")
		return f.errorAt(line, "%s has the wrong kind of value", key).Fix("write %s", describe(field, key))
	}
	// The parser names only the first byte of a character.
	if r := f.characterAt(line, column); r > unicode.MaxASCII && strings.Contains(cause, "character") {
		return f.errorAt(line, "the character %#U is out of place", r).Fix("type the line again; word processors and web pages put in curly quotes and no-break spaces")
	}
	return f.errorAt(line, "%s", cause).
		Fix(`correct that line; in TOML, text stands in straight quotes ("text", or 'C:\path' where it has backslashes) and each key appears once`)
}
