package term

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// plainInterval is how often a bar reports where no line can be redrawn.
	plainInterval = 10 * time.Second
	// settling is how long a bar works before it tells its speed, and how long it stays once it has caught up.
	settling   = 500 * time.Millisecond
	gaugeWidth = 12
)

// Bar counts the bytes of one stage: on a terminal's status line, and as occasional lines in a pipe.
// It is safe for concurrent use.
type Bar struct {
	ui    *UI
	label string
	gauge *progressbar.ProgressBar

	mu          sync.Mutex
	done, total int64
	// began leaves out the time in which the bar had no work.
	began, moved, reported time.Time
}

// Bar starts a stage of total bytes.
func (u *UI) Bar(label string, total int64) *Bar {
	now := time.Now()
	b := &Bar{ui: u, label: label, total: total, began: now, moved: now, reported: now}
	if !u.live {
		return b
	}
	b.gauge = progressbar.NewOptions(100,
		progressbar.OptionSetWriter(io.Discard),
		progressbar.OptionSetTheme(progressbar.ThemeASCII),
		progressbar.OptionSetWidth(gaugeWidth),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetDescription(label))
	u.mu.Lock()
	defer u.mu.Unlock()
	u.status.bars, u.status.since = append(u.status.bars, b), now
	u.animate()
	return b
}

// Grow raises the total, for a stage that finds its work as it goes.
func (b *Bar) Grow(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.done >= b.total {
		b.began, b.moved = b.began.Add(time.Since(b.moved)), time.Now()
	}
	b.total += bytes
}

// Add records finished bytes.
func (b *Bar) Add(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done, b.moved = b.done+bytes, time.Now()
	b.total = max(b.total, b.done)
	if !b.ui.live && b.moved.Sub(b.reported) >= plainInterval {
		b.reported = b.moved
		amount, speed, left := b.figures()
		b.ui.remark(b.label + ": " + amount + speed + left)
	}
}

// Write counts p, so that a Bar can sit in an io.MultiWriter or io.TeeReader.
func (b *Bar) Write(p []byte) (int, error) {
	b.Add(int64(len(p)))
	return len(p), nil
}

// Close removes the bar.
func (b *Bar) Close() {
	b.ui.mu.Lock()
	defer b.ui.mu.Unlock()
	b.ui.status.bars = slices.DeleteFunc(b.ui.status.bars, func(other *Bar) bool { return other == b })
	b.ui.erase()
}

// line is empty while the bar has no work. It gives up the speed and then the gauge to fit the room.
func (b *Bar) line(room int) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.total == 0 || b.done >= b.total && time.Since(b.moved) > settling {
		return ""
	}
	// At 100 the library would finish a bar whose total may still grow.
	_, _ = b.gauge.Set64(min(100*b.done/b.total, 99)), b.gauge.RenderBlank()
	gauge := strings.TrimSpace(b.gauge.String()) + " "
	amount, speed, left := b.figures()
	for _, line := range []string{gauge + amount + speed + left, gauge + amount + left} {
		if len(line) <= room {
			return line
		}
	}
	return b.label + ": " + amount + left
}

func (b *Bar) figures() (amount, speed, left string) {
	amount = Bytes(b.done) + " of " + Bytes(b.total)
	worked := time.Since(b.began)
	if worked < settling || b.done <= 0 || b.done >= b.total {
		return amount, "", ""
	}
	rate := float64(b.done) / worked.Seconds()
	remaining := time.Duration(min(float64(b.total-b.done)/rate+1, 1e9)) * time.Second
	return amount, fmt.Sprintf(", %s/s", Bytes(int64(rate))), fmt.Sprintf(", %s left", remaining)
}
