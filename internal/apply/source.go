package apply

import (
	"context"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/node"
	"ferry/verify"
)

// HeldBundle returns the signed metadata of a bundle that the hosts hold, verified again.
func HeldBundle(ctx context.Context, f *fleet.Fleet, bundle node.BundleID, trust verify.Policy) (*verify.Result, error) {
	var problems []error
	for _, m := range f.Members {
		if !m.Bundles[bundle.Root] {
			continue
		}
		metadata, err := helper.Metadata.Call(ctx, m.Helper, bundle.Root)
		if err == nil {
			var result *verify.Result
			if result, err = verify.Held(metadata, trust); err == nil && result.Bundle.Root == bundle.Root {
				return result, nil
			} else if err == nil {
				err = fault.Untrusted("it holds another bundle in the place of %s", bundle).Fix("name the BUNDLE, with --repair")
			}
		}
		// One damaged copy does not count, and a revoked key fails on every host.
		if problems = append(problems, m.Blame(err)); len(problems) == 3 {
			break
		}
	}
	if len(problems) == 0 {
		return nil, fault.Failed("no host that answers still holds %s", bundle).Fix("apply it from its media, with --allow-older")
	}
	return nil, problems[0]
}
