package support

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"ferry/internal/outfile"
	"ferry/internal/redact"
)

// NamePrefix starts the name of an archive's top directory.
const NamePrefix = "ferry-support-"

// OutputKind matches a support archive. One that tar packed again starts with a directory entry, and does not match.
var OutputKind = outfile.Kind{Name: "a Ferry support archive", Matches: func(file *os.File) bool {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	first, err := tar.NewReader(unzipped).Next()
	return err == nil && first.Typeflag == tar.TypeReg && strings.HasPrefix(first.Name, NamePrefix) && strings.Contains(first.Name, "/")
}}

// archive is a tar.gz that masks all that goes into it. It is safe for concurrent use.
type archive struct {
	folder  string
	secrets []string

	mu     sync.Mutex
	zipped *gzip.Writer
	tar    *tar.Writer
	files  int
	// broken is the first failure to write.
	broken error
}

func newArchive(to io.Writer, folder string, secrets []string) *archive {
	zipped := gzip.NewWriter(to)
	return &archive{folder: folder, secrets: secrets, zipped: zipped, tar: tar.NewWriter(zipped)}
}

func (a *archive) mask(text string) string { return redact.Text(text, a.secrets...) }

func (a *archive) addText(name, text string, modified time.Time) {
	a.add(name, redact.File(name, text, a.secrets...), modified)
}

// addAudit leaves a file of the audit trail as it is, so that its digests hold, unless it has a
// secret that was not one yet when the entry was masked.
func (a *archive) addAudit(name, text string, modified time.Time) {
	text = jsonString.ReplaceAllStringFunc(text, func(encoded string) string {
		var value string
		if json.Unmarshal([]byte(encoded), &value) != nil || a.mask(value) == value {
			return encoded
		}
		masked, _ := json.Marshal(a.mask(value))
		return string(masked)
	})
	a.add(name, redact.Literals(text, a.secrets...), modified)
}

var jsonString = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"`)

// addJSON masks each string before it is encoded, since escapes would hide a secret from the mask.
func (a *archive) addJSON(name string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	encoded, err = json.MarshalIndent(a.maskTree("", tree), "", "  ")
	a.add(name, string(encoded)+"\n", time.Now())
	return err
}

func (a *archive) maskTree(key string, tree any) any {
	switch value := tree.(type) {
	case string:
		if value != "" && redact.IsSecret(key) {
			return redact.Mask
		}
		return a.mask(value)
	case []any:
		for i, item := range value {
			value[i] = a.maskTree(key, item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = a.maskTree(key, item)
		}
	}
	return tree
}

func (a *archive) add(name, text string, modified time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.broken == nil {
		a.broken = a.tar.WriteHeader(&tar.Header{Name: a.folder + "/" + name, Mode: 0o600, Size: int64(len(text)), ModTime: modified.Truncate(time.Second)})
	}
	if a.broken == nil {
		_, a.broken = io.WriteString(a.tar, text)
		a.files++
	}
}

func (a *archive) close() error {
	if a.broken != nil {
		return a.broken
	}
	return errors.Join(a.tar.Close(), a.zipped.Close())
}
