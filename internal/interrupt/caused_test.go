package interrupt

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFailureIsPutDownToAnInterruptThatFollowsItClosely(t *testing.T) {
	for after, want := range map[time.Duration]bool{0: true, 20 * time.Millisecond: true, time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), after)
			defer cancel()
			if got := Caused(ctx); got != want {
				t.Errorf("an interrupt after %s: got %t", after, got)
			}
		})
	}
}
