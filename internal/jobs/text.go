package jobs

import (
	"bufio"
	"io"
	"strings"

	"ferry/internal/redact"
)

// The most bytes that are kept of a name or message, and of a path.
const (
	maxText = 300
	maxPath = 1000
)

// clip returns a short copy, which does not keep the long original in memory.
func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return strings.Clone(text)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return clip(redact.Text(clip(line, 10*maxText)), maxText)
}

// eachLine visits lines until visit returns false. A line past the limit is cut there, and is not whole.
func eachLine(source io.Reader, limit int, visit func(line []byte, whole bool) bool) error {
	reader := bufio.NewReaderSize(source, 64<<10)
	var line []byte
	for {
		piece, err := reader.ReadSlice('\n')
		line = append(line, piece[:min(len(piece), limit-len(line))]...)
		switch {
		case err == bufio.ErrBufferFull:
			continue
		case err == io.EOF && len(line) == 0:
			return nil
		case err == io.EOF:
			return io.ErrUnexpectedEOF
		case err != nil:
			return err
		}
		if !visit(line, len(line) < limit) {
			return nil
		}
		line = line[:0]
	}
}
