package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// The keys of Inputs, besides the kinds of component.
const (
	InputName   = "name"
	InputTarget = "target"
)

// secrets finds the login, the conda token and the query of an address inside JSON. A digest of either could be
// guessed at, and a new password must not make the lock stale.
var secrets = regexp.MustCompile(`(https?://)(?:[^/"]*@)?([^/"?]*)(?:/t/[^/"]+)?([^"?]*)(?:\?[^"]*)?`)

// Inputs returns a digest of what each part of the manifest means, including the files that steer a resolver.
// Comments, key order, spelling and line endings do not count. Files that are carried have their digests in the pins.
func (m *Manifest) Inputs() (map[string]string, error) { return m.inputs(false) }

// inputs with asWritten gives what some stored locks hold, in which requirements' comments and letter case count.
func (m *Manifest) inputs(asWritten bool) (map[string]string, error) {
	meanings := map[string]any{InputName: []string{m.Name, string(m.Version)}, InputTarget: m.Target}
	files := map[string][]string{}
	for _, section := range m.Runtimes() {
		meanings[string(section.Kind)] = section.Runtime
	}
	// Spark and Hadoop may come from the registries that other sections name.
	if m.Spark != nil && m.Python != nil && m.Python.Index != "" {
		meanings[string(content.KindSpark)] = []any{m.Spark, m.Python.Index}
	}
	if m.Hadoop != nil && m.Maven != nil && len(m.Maven.Repositories) > 0 {
		meanings[string(content.KindHadoop)] = []any{m.Hadoop, m.Maven.Repositories}
	}
	if m.Python != nil && m.Python.WantsWheels() {
		meanings[string(content.KindWheel)], files[string(content.KindWheel)] = m.Python.meaning(asWritten), m.Python.Wanted.Files
	}
	if m.Maven != nil && m.Maven.WantsRepository() {
		meanings[string(content.KindMaven)], files[string(content.KindMaven)] = m.Maven, m.Maven.inputs()
	}
	if len(m.Images) > 0 {
		meanings[string(content.KindImage)] = m.Images
	}
	if len(m.Files) > 0 {
		meanings[string(content.KindFile)] = m.Files
	}

	inputs := map[string]string{}
	for key, meaning := range meanings {
		text, err := json.Marshal(meaning)
		if err != nil {
			return nil, err
		}
		sum := sha256.New()
		sum.Write(secrets.ReplaceAll(text, []byte("$1$2$3")))
		for _, path := range files[key] {
			fmt.Fprintf(sum, "\x00%s\x00", m.Origin(path))
			if err := m.copyMeaning(sum, path, asWritten); err != nil {
				return nil, err
			}
		}
		inputs[key] = fmt.Sprintf("%x", sum.Sum(nil))
	}
	return inputs, nil
}

// copyMeaning copies what a requirements file says, an archive as it is, and other text as it would be saved on Linux.
func (m *Manifest) copyMeaning(w io.Writer, path string, asWritten bool) error {
	if m.Python != nil && !asWritten {
		if text, isList := m.Python.Wanted.Meanings[path]; isList {
			_, err := io.WriteString(w, text)
			return err
		}
	}
	if slices.Contains([]string{".whl", ".jar", ".zip", ".gz"}, filepath.Ext(path)) {
		file, err := os.Open(path)
		if err != nil {
			return fault.Input("%w", err)
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
	text, err := textfile.Read(path)
	if err == nil {
		_, err = w.Write(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	}
	return err
}

// Changed returns the sorted keys in which inputs differ from those that the lock was made from.
func (l *Lock) Changed(inputs map[string]string) []string {
	all := maps.Clone(inputs)
	maps.Copy(all, l.Inputs)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return inputs[key] == l.Inputs[key] })
}

// Migrate gives a lock the wheels' digest from inputs, if it holds that of the same requirements as they are written.
func (m *Manifest) Migrate(l *Lock, inputs map[string]string) {
	const wheels = string(content.KindWheel)
	if l.Inputs[wheels] == "" || l.Inputs[wheels] == inputs[wheels] {
		return
	}
	if written, _ := m.inputs(true); written[wheels] == l.Inputs[wheels] {
		l.Inputs[wheels] = inputs[wheels]
	}
}

// LocalFiles returns the manifest, its lock and every local file that it names.
func (m *Manifest) LocalFiles() []string {
	paths := []string{m.TOML.Name, m.LockPath()}
	for _, section := range m.Runtimes() {
		for _, path := range section.File {
			paths = append(paths, m.TOML.Path(path))
		}
	}
	for _, file := range m.Files {
		if file.Path != "" {
			paths = append(paths, m.TOML.Path(file.Path))
		}
	}
	if m.Python != nil {
		paths = append(paths, m.Python.Wanted.Files...)
	}
	if m.Maven != nil {
		paths = append(paths, m.Maven.inputs()...)
	}
	return paths
}
