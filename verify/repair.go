package verify

import (
	"context"
	"fmt"
	"time"

	"ferry/internal/archive"
	"ferry/internal/outfile"
	"ferry/internal/term"
)

// Repair writes a sound copy of a damaged bundle to output, and keeps it only if it verifies. It
// returns how many bytes the parity restored. The result's bundle is closed.
func Repair(ctx context.Context, path, output string, policy Policy, ui *term.UI) (result *Result, restored int64, err error) {
	trust, err := loadTrust(policy, time.Now())
	if err != nil {
		return nil, 0, err
	}
	damaged, err := archive.OpenDamaged(path, policy.Folders...)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = damaged.Close() }()
	out, err := outfile.Create(output, archive.BundleKind, damaged.Size())
	if err != nil {
		return nil, 0, err
	}
	defer out.Discard()
	bundle, restored, err := damaged.Repair(ctx, out, ui)
	if err == nil {
		result, err = trust.judge(bundle)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	return result, restored, out.Commit()
}
