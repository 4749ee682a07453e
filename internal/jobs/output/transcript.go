package output

import (
	"fmt"
	"io"
	"slices"
	"sync"
)

// How much is kept of the start and of the end of a driver's output.
const (
	keptHead = 2 << 20
	keptTail = 6 << 20
)

// transcript holds the start and the end of all that is written to it.
type transcript struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (t *transcript) add(text []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total += int64(len(text))
	room := min(len(text), keptHead-len(t.head))
	t.head, t.tail = append(t.head, text[:room]...), append(t.tail, text[room:]...)
	if len(t.tail) > 2*keptTail {
		t.tail = append(t.tail[:0], t.tail[len(t.tail)-keptTail:]...)
	}
}

func (t *transcript) bytes() []byte {
	tail := t.tail[max(0, len(t.tail)-keptTail):]
	var gap []byte
	if lost := t.total - int64(len(t.head)+len(tail)); lost > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes are left out here]\n", lost)
	}
	return slices.Concat(t.head, gap, tail)
}

// tee passes a stream on and records it. Like the JVM, it goes on when its reader has gone.
type tee struct {
	onward io.Writer
	record *transcript
}

func (t tee) Write(text []byte) (int, error) {
	t.record.add(text)
	_, _ = t.onward.Write(text)
	return len(text), nil
}
