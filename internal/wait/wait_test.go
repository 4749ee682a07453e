package wait

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestUntil(t *testing.T) {
	for name, test := range map[string]struct {
		doneAt    int
		interrupt time.Duration
		want      string
	}{
		"done at once": {1, time.Hour, "call 1 after 0s"},
		"done later":   {3, time.Hour, "call 3 after 2s"},
		"never done":   {0, time.Hour, "call 12 after 11s"},
		"interrupted":  {0, 2500 * time.Millisecond, "context deadline exceeded after 2.5s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), test.interrupt)
			defer cancel()
			began, calls := time.Now(), 0
			err := Until(ctx, 10*time.Second, time.Second, func() (bool, error) {
				calls++
				return calls == test.doneAt, fmt.Errorf("call %d", calls)
			})
			if got := fmt.Sprint(err, " after ", time.Since(began)); got != test.want {
				t.Errorf("%s: got %q, want %q", name, got, test.want)
			}
		})
	}
}
