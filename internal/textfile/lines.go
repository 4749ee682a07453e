package textfile

import (
	"bytes"
	"iter"
	"strings"

	"ferry/internal/fault"
)

// Files that were joined with cat have a byte-order mark where each began.
var lineEnds = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// ReadPlain is Read, then Plain.
func ReadPlain(path string) (string, error) {
	data, err := Read(path)
	if err != nil {
		return "", err
	}
	return Plain(path, data)
}

// Plain returns what was read from a file with Linux's line ends, and refuses what is not text.
func Plain(name string, data []byte) (string, error) {
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return "", fault.Input("%s:%d: this is not text, or is UTF-16 without a byte-order mark", name, 1+bytes.Count(data[:at], []byte("\n"))).
			Fix("save it as UTF-8")
	}
	return lineEnds.Replace(string(data)), nil
}

// Lines yields the lines that are neither blank nor # comments, trimmed, with their numbers.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(lineEnds.Replace(text)) {
			number++
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}
