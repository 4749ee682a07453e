package locker

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ferry/internal/content"
	"ferry/internal/term"
)

func TestAFailureDoesNotWaitForASlowStep(t *testing.T) {
	for slow, told := range map[time.Duration]bool{time.Second: false, time.Minute: true} {
		synctest.Test(t, func(t *testing.T) {
			var said strings.Builder
			j := &job{ui: term.New(nil, &said)}
			misspelt, broken := errors.New("no such package"), errors.New("broken project")
			_, err := j.runAll(t.Context(), []step{
				func() ([]content.Component, error) { return nil, misspelt },
				func() ([]content.Component, error) {
					time.Sleep(slow)
					j.ui.Notef("built")
					return nil, broken
				},
			})
			if before, _, _ := strings.Cut(said.String(), "built"); strings.Contains(before, misspelt.Error()) != told {
				t.Errorf("beside a step of %s, it said %q", slow, said.String())
			}
			if !errors.Is(err, misspelt) || !errors.Is(err, broken) {
				t.Errorf("want both failures, got %v", err)
			}
		})
	}
}
