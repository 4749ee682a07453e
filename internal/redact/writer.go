package redact

import (
	"bytes"
	"io"
)

// maxBufferSize bounds the text that a Writer retains while it waits for the end of a line or of a private key.
const maxBufferSize = 1 << 20

// Writer masks a stream as Text does. Call Flush at the end.
type Writer struct {
	destination io.Writer
	secrets     []string
	buffer      []byte
}

// NewWriter returns a Writer that also masks the given secrets.
func NewWriter(destination io.Writer, secrets ...string) *Writer {
	return &Writer{destination: destination, secrets: secrets}
}

// Write passes on complete lines, and a PEM block only when it is complete.
func (w *Writer) Write(data []byte) (int, error) {
	w.buffer = append(w.buffer, data...)
	end := bytes.LastIndexByte(w.buffer, '\n') + 1
	if begin := bytes.LastIndex(w.buffer[:end], []byte("-----BEGIN ")); begin >= 0 && !bytes.Contains(w.buffer[begin:end], []byte("-----END ")) {
		end = bytes.LastIndexByte(w.buffer[:begin], '\n') + 1
	}
	if len(w.buffer)-end > maxBufferSize {
		end = len(w.buffer)
	}
	return len(data), w.writePrefix(end)
}

// Flush writes the retained text.
func (w *Writer) Flush() error { return w.writePrefix(len(w.buffer)) }

func (w *Writer) writePrefix(length int) error {
	if length == 0 {
		return nil
	}
	_, err := io.WriteString(w.destination, Text(string(w.buffer[:length]), w.secrets...))
	w.buffer = append(w.buffer[:0], w.buffer[length:]...)
	return err
}
