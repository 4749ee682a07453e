package plan_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/plan/plantest"
	"ferry/internal/redact"
)

// secretSettings has a placeholder for a password in each kind of input that a digest covers.
var secretSettings = map[string]string{
	"catalog password":  "[catalog]\npostgres = 'postgresql://hive@db/hive'\npassword = '%s'\n",
	"catalog URL":       "[catalog]\npostgres = 'postgresql://hive@db/hive?sslpassword=%s'\n",
	"unknown name":      "[config.core-site]\n'site.handshake' = '%s'\n",
	"Java property":     "[config.hadoop-env]\nHADOOP_OPTS = '-Dsite.pwd=%s'\n",
	"Spark setting":     "[config.spark-defaults]\n'spark.site.url' = 'https://db/x?sig=%s'\n",
	"policy":            "[config.hadoop-policy]\n'site.password' = '%s'\n",
	"smoke job command": "[[smoke]]\nname = 'a'\ncommand = 'check --password %s'\n",
}

func newSiteWithSecret(settings, password string) *plantest.Site {
	site := plantest.New()
	site.Tail = fmt.Sprintf(settings, password)
	driver := content.Artifact{Kind: content.KindMaven, Name: "org.postgresql:postgresql", Version: "42.7.7", File: "postgresql-42.7.7.jar", Place: &content.Placement{}}
	site.Release.Components = append(site.Release.Components, content.Component{Kind: content.KindMaven, Artifacts: []content.Artifact{driver}})
	return site
}

// collectPublicText returns all that an account outside the daemons' groups can read on the hosts.
func collectPublicText(p *plan.Plan) string {
	public := []any{p.Digest()}
	for _, host := range p.Hosts {
		public = append(public, host.Desired.State, host.Desired.SystemFiles)
		for _, tree := range host.Desired.Trees {
			public = append(public, tree.Name, slices.DeleteFunc(slices.Clone(tree.Files), func(file node.File) bool { return file.Mode&0o004 == 0 }))
		}
	}
	text, _ := json.Marshal(public)
	return string(text)
}

func TestNoPublicDigestConfirmsAGuessedSecret(t *testing.T) {
	for name, settings := range secretSettings {
		planPublicText := func(password, digestSecret string) string {
			site := newSiteWithSecret(settings, password)
			site.NewDigestSecret = digestSecret
			return collectPublicText(site.Plan(t))
		}
		// Every plan here has the same Spark secret, which users know.
		installed := planPublicText("HIDDEN-1", "key")
		if strings.Contains(installed, "HIDDEN") {
			t.Errorf("%s: a world-readable file contains the secret", name)
		}
		if installed == planPublicText("HIDDEN-1", "another key") || installed == planPublicText("HIDDEN-2", "key") {
			t.Errorf("%s: the digests do not depend on both the key and the secret", name)
		}
		if planPublicText("HIDDEN-1", "") != planPublicText("HIDDEN-2", "") {
			t.Errorf("%s: a digest depends on the secret without the key", name)
		}
	}
}

func TestOnlyAChangedPasswordRestartsTheCatalog(t *testing.T) {
	site := newSiteWithSecret(secretSettings["catalog password"], "first-1")
	site.Install(t)
	site.NewDigestSecret = "the next apply's"
	for _, host := range site.Plan(t).Hosts {
		if changes := host.Changes(); changes.Activate || len(changes.Restart) > 0 {
			t.Errorf("an unchanged password changes %s", host.Name)
		}
	}
	site.Tail = strings.Replace(site.Tail, "first-1", "second-2", 1)
	if restarted := site.Plan(t).Hosts[0].Changes().Restart; !slices.Equal(restarted, []string{node.Catalog}) {
		t.Errorf("a changed password restarts %v", restarted)
	}
}

func TestTreesWithoutSecretOverridesIgnoreTheDigestSecret(t *testing.T) {
	site := plantest.New()
	site.Tail = "[config.hdfs-site]\n'dfs.blocksize' = '256m'\n"
	before := collectPublicText(site.Plan(t))
	if site.NewDigestSecret = "another key"; before != collectPublicText(site.Plan(t)) {
		t.Error("a name or digest depends on the key")
	}
}

func TestDefaultSettingsAreShownExceptTheSparkSecret(t *testing.T) {
	for _, scheduler := range []string{"standalone", "yarn"} {
		site := plantest.New()
		site.Top = "scheduler = '" + scheduler + "'"
		p := site.Plan(t)
		for _, host := range p.Hosts {
			for _, tree := range host.Desired.Trees {
				for _, file := range tree.Files {
					secrets := slices.DeleteFunc(redact.FindInFile(file.Path, file.Text), func(secret string) bool { return secret == p.SparkSecret })
					if len(secrets) > 0 {
						t.Errorf("%s of %s would be shown without %q", file.Path, tree.Name, secrets)
					}
				}
			}
		}
	}
}
