package transport

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"

	"ferry/internal/fault"
	"ferry/internal/textfile"
)

// knownHosts is the content of some known_hosts files.
type knownHosts struct {
	*knownhosts.HostKeyDB
	// originals puts the user's files in place of the cleaned copies that the library names.
	originals *strings.Replacer
}

// knownHosts reads files once for all hosts, and again when a confirmed key has made one grow.
func (d *Dialer) knownHosts(paths []string) (*knownHosts, error) {
	key := ""
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			key += fmt.Sprintf("%q %d ", path, info.Size())
		}
	}
	read, _ := d.known.LoadOrStore(key, sync.OnceValues(func() (*knownHosts, error) { return readKnownHosts(paths) }))
	return read.(func() (*knownHosts, error))()
}

// readKnownHosts skips files that are missing and, as ssh does, lines whose key is unreadable. The
// library would refuse a whole file for one such line and reads only from paths, so it gets a copy.
func readKnownHosts(paths []string) (*knownHosts, error) {
	var readable, renames []string
	for _, path := range paths {
		raw, _ := os.ReadFile(path)
		if len(raw) == 0 {
			continue
		}
		text, err := textfile.Read(path)
		if err != nil {
			return nil, err
		}
		if cleaned := blankUnreadableKeys(text); !bytes.Equal(cleaned, raw) {
			copied, err := writeTemporary(cleaned)
			if err != nil {
				return nil, fault.Failed("reading %s: %w", path, err).Fix("set TMPDIR to a folder that you can write")
			}
			defer os.Remove(copied)
			renames, path = append(renames, copied, path), copied
		}
		readable = append(readable, path)
	}
	originals := strings.NewReplacer(renames...)
	db, err := knownhosts.NewDB(readable...)
	if err != nil {
		return nil, fault.Input("%s", originals.Replace(err.Error())).Fix("correct or delete that line")
	}
	return &knownHosts{db, originals}, nil
}

// blankUnreadableKeys keeps every line's number.
func blankUnreadableKeys(text []byte) (cleaned []byte) {
	for line := range bytes.Lines(text) {
		fields := bytes.Fields(line)
		if len(fields) > 0 && fields[0][0] == '@' {
			fields = fields[1:]
		}
		if len(fields) > 0 && fields[0][0] != '#' {
			if _, _, _, _, err := ssh.ParseAuthorizedKey(bytes.Join(fields[1:], []byte(" "))); err != nil {
				line = []byte("\n")
			}
		}
		cleaned = append(cleaned, line...)
	}
	return cleaned
}

func writeTemporary(text []byte) (string, error) {
	file, err := os.CreateTemp("", "ferry-known-hosts")
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = file.Write(text)
	return file.Name(), err
}
