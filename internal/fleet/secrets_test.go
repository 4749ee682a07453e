package fleet

import (
	"slices"
	"testing"

	"ferry/hosts"
	"ferry/internal/node"
)

func TestSecretsAreListedOnce(t *testing.T) {
	f := &Fleet{Cluster: new(hosts.Cluster)}
	f.Cluster.Catalog.Password = "catalog-password"
	for _, secret := range []string{"held", "", "held", "stale"} {
		f.Members = append(f.Members, &Member{Installed: node.Installed{Secret: secret}})
	}
	if got, want := f.Secrets("planned", "held"), []string{"catalog-password", "held", "planned", "stale"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBundleNameAndVersionAreNotSecrets(t *testing.T) {
	overrides := hosts.Overrides{"spark-env": {"SITE_STACK": "risk-stack", "SITE_RELEASE": "2026.10.1", "SITE_HANDSHAKE": "hidden-1"}}
	host := &hosts.Host{Config: overrides}
	state := &node.State{Bundle: node.BundleID{Name: "risk-stack", Version: "2026.10.1"}}
	f := &Fleet{Cluster: &hosts.Cluster{Hosts: []*hosts.Host{host}}, Members: []*Member{{Host: host, Installed: node.Installed{State: state}}}}
	if actual, expected := f.Secrets(), []string{"hidden-1"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
