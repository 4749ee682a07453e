package pages

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
)

// maxPiece bounds the part of a page that is held at once.
const maxPiece = 256 << 10

// editor changes a body while it streams, in pieces that end where no match can go on.
type editor struct {
	io.Closer
	pieces  *bufio.Scanner
	edit    func([]byte) []byte
	pending []byte
}

func newEditor(body io.Reader, closer io.Closer, edit func([]byte) []byte) *editor {
	pieces := bufio.NewScanner(body)
	pieces.Buffer(make([]byte, 32<<10), maxPiece)
	pieces.Split(func(text []byte, atEOF bool) (int, []byte, error) {
		end := bytes.LastIndexByte(text, '\n') + 1
		if end == 0 && len(text) == maxPiece {
			end = bytes.LastIndexAny(text, " ,>;") + 1
		}
		if atEOF || end == 0 && len(text) == maxPiece {
			end = len(text)
		}
		if end == 0 {
			return 0, nil, nil
		}
		return end, text[:end], nil
	})
	return &editor{Closer: closer, pieces: pieces, edit: edit}
}

func (e *editor) Read(buffer []byte) (int, error) {
	for len(e.pending) == 0 {
		if !e.pieces.Scan() {
			return 0, cmp.Or(e.pieces.Err(), io.EOF)
		}
		e.pending = e.edit(e.pieces.Bytes())
	}
	n := copy(buffer, e.pending)
	e.pending = e.pending[n:]
	return n, nil
}
