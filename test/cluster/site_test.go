package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/internal/health"
	"ferry/internal/smoke"
	"ferry/test/harness"
	"ferry/test/lab"
)

const usersGroup = "ferry-users"

// site is a lab with a cluster.toml. A host's role is its name without the digits.
type site struct {
	*lab.Lab
	// top and ssh are added to the start of the file and to its [ssh] table, and tail to its end.
	top, ssh, tail string
	// hdfs is added to [config.hdfs-site], and people lists users and folders.
	hdfs, people string
	// entries adds lines to a host's section. A host whose entry is omitted stays out of the file.
	entries map[string]string
	trust   string
	// installer, if set, is the path of another ferry-install than the working tree's.
	installer string
}

const omitted = "omitted"

func newSite(l *lab.Lab, b *bundle) *site {
	return &site{Lab: l, trust: b.trust, entries: map[string]string{}}
}

func (s *site) clusterFile() string {
	var text strings.Builder
	fmt.Fprintf(&text, "name = \"lab\"\n%s\n[ssh]\nuser = %q\nkey = %q\nknown_hosts = %q\n%s\n[trust]\nsigners = %q\n",
		s.top, lab.User, s.Key, s.KnownHosts, s.ssh, s.trust)
	for _, host := range s.Hosts {
		// All hosts share this machine's memory, so each is told that it has little.
		if entry := s.entries[host.Name]; entry != omitted {
			fmt.Fprintf(&text, "[[host]]\nname = %q\naddress = %q\nroles = [%q]\nmemory = \"4GiB\"\n%s\n",
				host.Name, host.Address, strings.TrimRight(host.Name, "0123456789"), entry)
		}
	}
	// They share its disk too, which may be nearly full.
	return text.String() + "[config.hdfs-site]\n\"dfs.datanode.du.reserved.pct\" = 0\n" + s.hdfs + "\n" + s.tail + "\n" + s.people
}

// command prepares ferry-install to run on the admin's machine.
func (s *site) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return s.commandContext(t.Context(), t, args...)
}

func (s *site) commandContext(ctx context.Context, t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	write(t, filepath.Join(s.Dir, "cluster.toml"), s.clusterFile())
	cmd := s.Admin.Command(ctx, cmp.Or(s.installer, harness.Binary(t, "ferry-install")), args...)
	cmd.Dir = s.Dir
	return cmd
}

func (s *site) install(t *testing.T, args ...string) harness.Result {
	t.Helper()
	started := time.Now()
	result := harness.Run(t, s.command(t, args...))
	t.Logf("ferry-install %s: exit %d after %s", strings.Join(args, " "), result.Code, time.Since(started).Round(100*time.Millisecond))
	return result
}

// root runs a script as root on a host, and returns what it printed.
func (s *site) root(t *testing.T, host, script string) string {
	t.Helper()
	return strings.TrimSpace(harness.Run(t, s.Host(host).Root(context.WithoutCancel(t.Context()), "set -e\n"+script)).OK().Stdout)
}

// login runs a script in a user's login shell.
func (s *site) login(t *testing.T, host, user, script string) harness.Result {
	t.Helper()
	return harness.Run(t, s.Host(host).Login(t.Context(), user, "set -e\n"+script))
}

// processes lists the ids and start times of every host's daemons.
func (s *site) processes(t *testing.T) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, host := range s.Hosts {
		units := s.root(t, host.Name, `for unit in $(ls /etc/systemd/system | grep ^ferry-); do
			echo "$unit" $(systemctl show --value -p MainPID -p ExecMainStartTimestampMonotonic "$unit"); done`)
		for line := range strings.Lines(units) {
			unit, process, _ := strings.Cut(strings.TrimSpace(line), ".service ")
			all[host.Name+"/"+strings.TrimPrefix(unit, "ferry-")] = process
		}
	}
	return all
}

// requireRestarted fails unless exactly these daemons, as "host/name", have other processes than before. A firewall may.
func (s *site) requireRestarted(t *testing.T, before map[string]string, want ...string) {
	t.Helper()
	var restarted []string
	for name, process := range s.processes(t) {
		if earlier, existed := before[name]; existed && earlier != process && !strings.HasSuffix(name, "/firewall") {
			restarted = append(restarted, name)
		}
	}
	if slices.Sort(restarted); !slices.Equal(restarted, want) {
		t.Errorf("%v restarted, and should be %v", restarted, want)
	}
}

// keepLogs saves a support archive if the test fails. Call it after the lab has started.
func (s *site) keepLogs(t *testing.T) {
	t.Cleanup(func() {
		if t.Failed() {
			path := filepath.Join(os.TempDir(), "ferry-"+strings.ReplaceAll(t.Name(), "/", "-")+".tar.gz")
			cmd := s.Admin.Command(context.WithoutCancel(t.Context()), harness.Binary(t, "ferry-install"), "support", "-o", path)
			cmd.Dir = s.Dir
			t.Logf("the hosts' logs are in %s (%v)", path, cmd.Run())
		}
	})
}

func (s *site) status(t *testing.T) health.Status {
	t.Helper()
	return decode[health.Status](t, s.install(t, "status", "--json"))
}

// awaitHealthy waits for a cluster that nobody starts but its hosts' own systemd.
func (s *site) awaitHealthy(t *testing.T) {
	t.Helper()
	eventually(t, 5*time.Minute, func() (bool, any) {
		result := harness.Run(t, s.command(t, "status"))
		return result.Code == 0, result
	})
}

func eventually(t *testing.T, timeout time.Duration, check func() (ok bool, state any)) {
	t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(min(timeout/50, 2*time.Second)) {
		ok, state := check()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", timeout, state)
		}
	}
}

func decode[T any](t *testing.T, result harness.Result) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), &value); err != nil {
		t.Fatalf("%v in %s", err, result)
	}
	return value
}

// requireAllPassed also fails on a test that was skipped, since the real bundle has what each needs.
func requireAllPassed(t *testing.T, report *smoke.Report, workers int) {
	t.Helper()
	if report == nil || len(report.Tests) < 10 || len(report.Hosts) != workers {
		t.Fatalf("the smoke report is incomplete: %+v", report)
	}
	for _, test := range report.Tests {
		if t.Logf("%s: %s", test.Name, test.Detail); test.Status != smoke.Passed {
			t.Errorf("%s: %s", test.Name, test.Status)
		}
	}
}
