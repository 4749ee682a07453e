package census

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// remembered returns the census stored under name in dir, or else takes and stores it.
// An entry is gzipped for its checksum: a damaged one is computed again.
func remembered(dir, name string, compute func() (Census, error)) (Census, error) {
	path := filepath.Join(dir, name+".json.gz")
	var stored Census
	if read(path, &stored) == nil {
		return stored, nil
	}
	if err := os.MkdirAll(dir, 0o750); err != nil { // first, so that compute can keep scratch files there
		return stored, err
	}
	value, err := compute()
	if err == nil {
		_ = write(path, value) // a failure only costs the next run its head start
	}
	return value, err
}

func read(path string, into any) error {
	compressed, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func write(path string, value any) error {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if err := errors.Join(json.NewEncoder(writer).Encode(value), writer.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, compressed.Bytes(), 0o600)
}
