package acceptance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ferry/internal/archive"
	"ferry/internal/plan/plantest"
	"ferry/internal/preflight"
	"ferry/internal/smoke"
	"ferry/verify"
)

// sample is a good run on four hosts and some more workers.
func sample(t *testing.T, moreWorkers int) Run {
	site := plantest.New()
	if moreWorkers > 0 {
		site.Tail = fmt.Sprintf("[[host]]\nname = 'node[001-%03d]'\nroles = 'worker'\n", moreWorkers)
	}
	site.Tail += "[config.core-site]\n'fs.s3a.secret.key' = 'S3-HIDDEN'\n"
	for i := range moreWorkers {
		facts := *site.Facts[1]
		facts.Hostname, facts.Addresses = fmt.Sprintf("node%03d", i+1), []string{fmt.Sprint("192.0.2.", i+5)}
		facts.Cores, facts.Memory = 64, 256<<30-int64(i)<<20
		site.Facts = append(site.Facts, &facts)
	}
	p := site.Plan(t)
	p.Secret = "SPARK-HIDDEN"
	run := Run{
		Plan: p, Checks: preflight.Run(p, preflight.Network{}), Changes: map[string]string{}, Reason: "CHG-1042",
		Secrets: append(p.Cluster.Secrets(), p.Secret),
		Started: time.Unix(1_800_000_000, 0), Ended: time.Unix(1_800_000_200, 0),
		Smoke: &smoke.Report{Passed: true, Tests: []smoke.Test{{Name: "pi", Status: smoke.Passed, Detail: "3.1416"}}},
		Verified: &verify.Result{Bundle: new(archive.Bundle), Signatures: []verify.Signature{
			{Fingerprint: "SHA256:abc", KeyType: "ssh-ed25519", Principals: []string{"builder@example.org"}, Trusted: true},
		}},
	}
	run.Verified.Bundle.Release, run.Verified.Bundle.Root = *site.Release, strings.Repeat("5e", 32)
	for _, host := range p.Hosts {
		if run.Changes[host.Name] = "send 1.1 GiB"; host.Share.Worker {
			run.Smoke.Hosts = append(run.Smoke.Hosts, smoke.Worker{Name: host.Name, JVMTasks: 7, PythonTasks: 3, BytesRead: 64 << 20})
		}
	}
	return run
}

// render fails unless the page has every phrase. "go test -artifacts" keeps the page.
func render(t *testing.T, run Run, phrases ...string) string {
	t.Helper()
	var page strings.Builder
	if err := errors.Join(Write(&page, run), os.WriteFile(filepath.Join(t.ArtifactDir(), "report.html"), []byte(page.String()), 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(page.String(), phrase) {
			t.Errorf("the page lacks %q", phrase)
		}
	}
	if found := regexp.MustCompile(`<script|<link|<img|href=|src=|url\(|@import|HIDDEN|ZgotmplZ|\x1b`).FindString(page.String()); found != "" {
		t.Errorf("the page holds %q", found)
	}
	return page.String()
}

func TestAGoodRun(t *testing.T) {
	render(t, sample(t, 0), "<strong>Accepted", "CHG-1042", "after 3m20s", "builder@example.org", "2 × worker: 8 cores, 32 GiB", "namenode",
		"HDFS replication 2", "4 of 4 passed", "3.1416", "send 1.1 GiB", "7 JVM and 3 Python tasks")
}

func TestHostsThatAreAlikeShareABox(t *testing.T) {
	run := sample(t, 196)
	for i := 50; i < 60; i++ {
		run.Checks.Hosts[i].Checks[0] = preflight.Check{Name: "architecture", Status: preflight.Warn, Detail: "it is odd", Remedy: "even it"}
	}
	page := render(t, run, "196 × worker: 64 cores, 256 GiB", ">node196</li>", "! node047</li>", "node047, node048, … node056 (10 hosts)", "190 of 200 passed")
	if boxes := strings.Count(page, `<div class="kind`) - strings.Count(page, `<div class="kinds`); boxes != 4 {
		t.Errorf("the diagram has %d boxes", boxes)
	}
}

func TestAFailedRunIsNotAcceptedAndItsTextStaysText(t *testing.T) {
	run := sample(t, 0)
	text := "<script>alert(1)</script> \x1b[2J SPARK-HIDDEN S3-HIDDEN"
	run.Err, run.Reason, run.Changes["n1"] = errors.New(text), text, text
	run.Checks.Hosts[1].Checks[0] = preflight.Check{Name: "architecture", Status: preflight.Fail, Detail: text, Remedy: text}
	run.Smoke.Tests[0] = smoke.Test{Name: "pi", Status: smoke.Failed, Detail: text}
	render(t, run, "<strong>NOT ACCEPTED", "&lt;script&gt;", "✗ n1</li>", "3 of 4 passed")
}

func TestAnyPartMayBeMissing(t *testing.T) {
	render(t, Run{Err: errors.New("no route")}, "NOT ACCEPTED", "no route", "No bundle was verified")
	run := sample(t, 0)
	run.Checks.Hosts[2] = preflight.HostReport{Name: "n2"}
	render(t, run, "not to every host", "Left out: n2.", "✗ n2</li>")
	run.Smoke.Passed = false
	render(t, run, "NOT ACCEPTED")
	render(t, Run{Plan: run.Plan}, "Applied, but not tested", "They did not run")
}
