package term

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongStepShowsLifeInAPipeUntilAResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var progress strings.Builder
		ui := New(io.Discard, &progress)
		ui.Stepf("Short")
		time.Sleep(20 * time.Second)
		ui.Stepf("Long")
		time.Sleep(70 * time.Second)
		ui.Printf("Done.")
		time.Sleep(time.Hour)
		ui.Close()
		if got, want := progress.String(), "Short\nLong\n  working, 30s so far\n  working, 1m0s so far\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
