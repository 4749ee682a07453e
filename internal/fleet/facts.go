package fleet

import (
	"context"
	"time"

	"ferry/internal/helper"
	"ferry/internal/node"
)

// Gather asks a host for its facts and its clock. If only the clock fails, it returns the facts too.
func (m *Member) Gather(ctx context.Context, questions node.Questions) (*node.Facts, error) {
	facts, err := Ask(ctx, m, helper.Facts, questions)
	if err != nil {
		return nil, err
	}
	asked := time.Now()
	clock, err := Ask(ctx, m, helper.Clock, false)
	if err == nil {
		facts.ClockSkew = clock.Sub(asked.Add(time.Since(asked) / 2))
	}
	return facts, err
}
