package fleet

import (
	"context"

	"ferry/internal/helper"
)

// Revive starts another helper over the same connection, if an interrupt or a failure has ended the
// host's own. The new one does not hold the lock.
func (f *Fleet) Revive(ctx context.Context, m *Member, programs *helper.Programs) {
	if m.Helper == nil || m.conn == nil || helper.Clock.Do(ctx, m.Helper, false) == nil {
		return
	}
	if revived, err := helper.Launch(ctx, m.conn, f.Cluster, programs); err == nil {
		m.Helper = revived
	}
}
