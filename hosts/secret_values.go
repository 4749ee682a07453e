package hosts

import (
	"fmt"
	"slices"
	"strings"

	"ferry/internal/redact"
)

// CatalogURLKey is the setting that Catalog.Postgres becomes.
const CatalogURLKey = "javax.jdo.option.ConnectionURL"

// Secrets returns the secrets that cluster.toml gives, so that they can be masked wherever they turn up. It omits
// a value that is part of a name or path in the cluster, or of publicNames: a mask in that position would reveal it.
func (c *Cluster) Secrets(publicNames ...string) []string {
	secrets := slices.Concat(redact.FindSecrets("password", c.Catalog.Password), redact.FindSecrets(CatalogURLKey, c.Catalog.Postgres))
	var identifiers strings.Builder
	fmt.Fprintln(&identifiers, c.Name, c.Prefix, c.LogDir, c.Accounts, c.Users, c.Folders, publicNames)
	seen := map[[2]string]bool{}
	for _, host := range c.Hosts {
		fmt.Fprintln(&identifiers, host.Name, host.Address, host.DataRoots)
		for _, settings := range host.Config {
			for key, value := range settings {
				if setting := [2]string{key, value}; !seen[setting] {
					seen[setting] = true
					secrets = append(secrets, redact.FindSecrets(key, value)...)
				}
			}
		}
	}
	for _, job := range c.Smoke {
		secrets = append(secrets, redact.FindInText(job.SQL+"\n"+job.Command)...)
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool {
		return len(secret) < redact.MinLiteralLength || strings.Contains(identifiers.String(), secret)
	})
}

// Redact returns a copy in which each value is as it may be shown outside the hosts. The given secrets
// are also masked in settings that are not secret themselves, unless they are plain words.
func (o Overrides) Redact(secrets ...string) Overrides {
	secrets = slices.DeleteFunc(slices.Clone(secrets), redact.IsPlainWord)
	masked := o.With(nil)
	for _, settings := range masked {
		for key, value := range settings {
			settings[key] = redact.Literals(redact.Setting(key, value), secrets...)
		}
	}
	return masked
}

// Redact returns a copy of the cluster with its secrets masked, for a plan or a report that is only to be shown.
func (c *Cluster) Redact() *Cluster {
	masked, secrets := *c, c.Secrets()
	masked.Catalog.Postgres = redact.Setting(CatalogURLKey, c.Catalog.Postgres)
	if c.Catalog.Password != "" {
		masked.Catalog.Password = redact.Mask
	}
	masked.Hosts = nil
	for _, host := range c.Hosts {
		maskedHost := *host
		maskedHost.Config = host.Config.Redact(secrets...)
		masked.Hosts = append(masked.Hosts, &maskedHost)
	}
	return &masked
}
