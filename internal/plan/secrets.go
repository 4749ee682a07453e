package plan

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"ferry/hosts"
	"ferry/internal/node"
	"ferry/internal/redact"
	"ferry/templates"
)

// MaskOverrides replaces the secrets in cluster.toml, for a plan that is only to be shown.
func MaskOverrides(cluster *hosts.Cluster) {
	masked := cluster.Redact()
	cluster.Catalog = masked.Catalog
	for i, host := range cluster.Hosts {
		host.Config = masked.Hosts[i].Config
	}
}

// holdsSecret counts an empty password too: the catalog's marks the file whose database URL may contain other secrets.
func holdsSecret(settings map[string]string) bool {
	for key, value := range settings {
		if redact.ContainsSecret(key, value) || value == "" && redact.IsSecret(key) {
			return true
		}
	}
	return false
}

// buildRedactionPattern covers the overrides that a Spark process with these values lists in its web UI and event log.
func buildRedactionPattern(values templates.Values, overrides hosts.Overrides) string {
	if values.Daemon.Name != "" {
		return redact.BuildSparkPattern(overrides[templates.SparkDefaults])
	}
	return redact.BuildSparkPattern(overrides[templates.SparkDefaults], overrides[templates.CoreSite], overrides[templates.HDFSSite],
		overrides[templates.YARNSite], overrides[templates.HiveSite])
}

// digestSecret keys every digest over a secret, since tree names and state.json are readable by all accounts.
// It is independent of the Spark secret, which users can read though they must not learn the catalog's password.
type digestSecret string

// findDigestSecret prefers a master's, since a worker may have missed the apply that created it.
func (t *Topology) findDigestSecret(facts []*node.Facts) digestSecret {
	var onMaster, onAnyHost string
	for i, host := range t.Cluster.Hosts {
		if onAnyHost = cmp.Or(onAnyHost, facts[i].DigestSecret); t.keepsRoster(host) {
			onMaster = cmp.Or(onMaster, facts[i].DigestSecret)
		}
	}
	return digestSecret(cmp.Or(onMaster, onAnyHost, t.NewDigestSecret))
}

// hashText returns what represents text in a digest. Without a key the result does not depend on text.
func (key digestSecret) hashText(text string) string {
	if key == "" {
		return redact.Mask
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// hashOverrides returns a copy for a digest, in which only the values that contain a secret differ.
func (key digestSecret) hashOverrides(overrides hosts.Overrides) hosts.Overrides {
	hashed := overrides.With(nil)
	for _, settings := range hashed {
		for name, value := range settings {
			if redact.ContainsSecret(name, value) {
				settings[name] = key.hashText(value)
			}
		}
	}
	return hashed
}

// hashTree returns a copy for a digest, in which only the files that contain a secret override differ.
func (key digestSecret) hashTree(tree node.Tree) node.Tree {
	tree.Files = slices.Clone(tree.Files)
	for i, file := range tree.Files {
		if file.HasSecretOverride {
			tree.Files[i].Text = key.hashText(file.Text)
		}
	}
	return tree
}

// hashSmokeJobs returns a copy for a digest, in which only the jobs that contain a secret differ.
func (key digestSecret) hashSmokeJobs(jobs []hosts.SmokeJob) []hosts.SmokeJob {
	jobs = slices.Clone(jobs)
	for i, job := range jobs {
		if text := job.SQL + "\n" + job.Command; len(redact.FindInText(text)) > 0 {
			jobs[i].SQL, jobs[i].Command = "", key.hashText(text)
		}
	}
	return jobs
}
