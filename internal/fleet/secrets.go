package fleet

import "slices"

// Secrets lists, once each, all that no report or record may show: the secrets in cluster.toml,
// those that the hosts held when they were last asked, and any newer ones that the caller knows.
func (f *Fleet) Secrets(newer ...string) []string {
	bundleNames := []string{f.newBundleName}
	for _, m := range f.Members {
		if m.State != nil {
			bundleNames = append(bundleNames, m.State.Bundle.String())
		}
	}
	secrets := append(f.Cluster.Secrets(bundleNames...), newer...)
	for _, m := range f.Members {
		secrets = append(secrets, m.Secret, m.DigestSecret)
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return secret == "" })
}
