// Package term writes results to standard output, and progress and questions to standard error.
// It writes no escape codes, so there is no colour to turn off. Lines are fitted to a terminal, and left whole in a pipe.
package term

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// UI is one command's output. It is safe for concurrent use.
type UI struct {
	Out io.Writer
	// Program is the name that the user runs this program by.
	Program string
	// Interrupted, once closed, ends any question.
	Interrupted <-chan struct{}

	results, progress stream
	// live says that progress goes to a terminal that can redraw a line.
	live bool

	mu     sync.Mutex
	status status
	// secrets is nil until RedactSecrets is called.
	secrets atomic.Pointer[[]string]
}

// New returns a UI that writes results to out and all else to progress.
func New(out, progress io.Writer) *UI {
	u := &UI{results: newStream(out), progress: newStream(progress)}
	u.Out, u.live = belowStatus{u}, u.progress.terminal != nil && os.Getenv("TERM") != "dumb"
	return u
}

// Discard returns a UI that shows nothing.
func Discard() *UI { return New(io.Discard, io.Discard) }

// Printf writes a line of results.
func (u *UI) Printf(format string, args ...any) {
	u.Verbatim(Wrap(u.redactResult(fmt.Sprintf(format, args...)), u.results.width()))
}

// Verbatim writes results whose line breaks matter, such as a diff.
func (u *UI) Verbatim(text string) { _, _ = fmt.Fprintln(u.Out, Plain(text)) }

// JSON writes a result as indented JSON.
func (u *UI) JSON(result any) error {
	encoder := json.NewEncoder(u.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// Stepf says what work begins. Its seconds are counted below it until the next step, note or result.
func (u *UI) Stepf(format string, args ...any) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.say(Wrap(u.formatMessage(format, args...), u.progress.width()))
	u.status.since = time.Now()
	u.animate()
}

// Notef writes a remark that is no result, and after which the terminal is left alone.
func (u *UI) Notef(format string, args ...any) {
	u.note(Wrap(u.formatMessage(format, args...), u.progress.width()))
}

// Warnf writes a warning.
func (u *UI) Warnf(format string, args ...any) {
	u.remark(u.formatMessage("warning: "+format, args...))
}

// remark writes a line within the present step.
func (u *UI) remark(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.say(Wrap(text, u.progress.width()))
}

func (u *UI) note(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.rest()
	u.say(text)
}

func (u *UI) say(text string) {
	u.erase()
	_, _ = fmt.Fprintln(u.progress, Plain(text))
}
