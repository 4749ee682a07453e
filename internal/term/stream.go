package term

import (
	"io"
	"math"
	"os"

	xterm "golang.org/x/term"
)

// Columns is the width of help, and of a terminal that does not tell its own.
const Columns = 80

// unlimited is the width of a pipe or a file.
const unlimited = math.MaxInt32

// stream is standard output or standard error.
type stream struct {
	io.Writer
	// terminal is nil for a pipe or a file. It is decided once, since a terminal that has hung up denies being one.
	terminal *os.File
}

func newStream(w io.Writer) stream {
	if file, isFile := w.(*os.File); isFile && xterm.IsTerminal(int(file.Fd())) {
		return stream{w, file}
	}
	return stream{Writer: w}
}

// width is asked for each time, since a window may be resized.
func (s stream) width() int {
	if s.terminal == nil {
		return unlimited
	}
	if width, _, err := xterm.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
		return width
	}
	return Columns
}
