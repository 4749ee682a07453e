package term

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const (
	frameInterval = 100 * time.Millisecond
	// patience is how long a step may be silent before its seconds are shown.
	patience = 2 * time.Second
	// plainPatience is how long a step may be silent where no line can be redrawn.
	plainPatience = 30 * time.Second
)

// status is the terminal's last line, which is redrawn while work goes on. UI.mu guards it.
type status struct {
	bars []*Bar
	// since is when the present step began, or zero if there is none.
	since time.Time
	shown string
	timer *time.Timer
}

// Close leaves the terminal with the cursor on an empty line, and no further frames to come.
func (u *UI) Close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.rest()
	u.status.bars = nil
	if u.live && u.interrupted() {
		u.draw("")
	}
}

func (u *UI) animate() {
	switch {
	case u.status.timer == nil && u.live:
		u.status.timer = time.AfterFunc(frameInterval, u.frame)
	case u.status.timer == nil:
		u.status.timer = time.AfterFunc(plainPatience, u.plainFrame)
	case !u.live:
		u.status.timer.Reset(plainPatience)
	}
}

func (u *UI) plainFrame() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.status.since.IsZero() {
		u.say(u.status.soFar())
		u.animate()
	}
}

func (s status) soFar() string {
	return fmt.Sprintf("  working, %s so far", time.Since(s.since).Truncate(time.Second))
}

func (u *UI) frame() {
	u.mu.Lock()
	defer u.mu.Unlock()
	room := max(u.progress.width()-1, 0)
	if line := fmt.Sprintf("%.*s", room, u.statusLine(room)); line != u.status.shown {
		u.draw(line)
	}
	if u.status.timer = nil; len(u.status.bars) > 0 || !u.status.since.IsZero() {
		u.animate()
	}
}

func (u *UI) statusLine(room int) string {
	working := !u.status.since.IsZero()
	if working && u.interrupted() {
		return "cleaning up; a second Ctrl-C quits at once"
	}
	for _, bar := range slices.Backward(u.status.bars) {
		if line := bar.line(room); line != "" {
			return line
		}
	}
	if working && time.Since(u.status.since) >= patience {
		return u.status.soFar()
	}
	return ""
}

// draw overwrites with spaces, which every terminal understands.
func (u *UI) draw(line string) {
	padding := strings.Repeat(" ", max(u.progress.width()-1-len(line), 0))
	_, _ = fmt.Fprint(u.progress, "\r", line, padding, "\r")
	u.status.shown = line
}

func (u *UI) erase() {
	if u.status.shown != "" {
		u.draw("")
	}
}

// rest ends the present step.
func (u *UI) rest() {
	u.erase()
	u.status.since = time.Time{}
}

func (u *UI) interrupted() bool {
	select {
	case <-u.Interrupted:
		return true
	default:
		return false
	}
}

// belowStatus writes results, which end the present step and take the place of any status line.
type belowStatus struct{ ui *UI }

func (w belowStatus) Write(p []byte) (int, error) {
	w.ui.mu.Lock()
	defer w.ui.mu.Unlock()
	w.ui.rest()
	if _, err := io.WriteString(w.ui.results, w.ui.redactResult(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
