//go:build matrix

package cluster

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

// stack is what one release in a line of them holds.
type stack struct{ spark, hadoop, wheels string }

// stacks are releases 1 to 5: a new Spark, a new wheel, another, and a new Hadoop with a new layout on disk.
var stacks = []stack{
	{"3.5.5", "3.3.6", `"six"`}, {"3.5.7", "3.3.6", `"six"`}, {"3.5.7", "3.3.6", `"six", "idna"`},
	{"3.5.7", "3.3.6", `"six", "idna", "toolz"`}, {"3.5.7", "3.5.0", `"six", "idna", "toolz"`},
}

const stackManifest = `name = "stack"
version = "%d"
[target]
arch = ["x86_64"]
glibc = "2.28"
[jdk]
version = "17"
source = ["conda-forge", "temurin"]
[spark]
version = %q
source = "pypi"
[hadoop]
version = %q
source = "maven"
[python]
version = "3.11"
source = ["conda-forge", "standalone"]
packages = [%s]
[maven]
packages = ["org.postgresql:postgresql:42.7.7"]
`

// line holds those releases under one key. Its tar is the first.
type line struct{ *bundle }

func (l *line) full(release int) string {
	return filepath.Join(l.dir, fmt.Sprintf("full-%d.tar", release))
}

// delta holds what a release adds to the one before.
func (l *line) delta(release int) string {
	return filepath.Join(l.dir, fmt.Sprintf("delta-%d.tar", release))
}

var releases = once(func(t *testing.T) *line {
	l := new(line)
	dir := lastingDir(t)
	for i, stack := range stacks {
		write(t, dir+"/bundle.toml", fmt.Sprintf(stackManifest, i+1, stack.spark, stack.hadoop, stack.wheels))
		if i == 0 {
			l.bundle = buildBundle(t, dir)
		} else {
			harness.Bundle(t, dir, "build", "--key", "key", "-o", l.delta(i+1), "--since", l.full(i)).OK()
		}
		harness.Bundle(t, dir, "build", "--key", "key", "-o", l.full(i+1)).OK()
	}
	return l
})

// releaseOf returns the number of the release that a host has, or 0. It fails unless that release is whole:
// its state, its software and each daemon that a boot would start must agree.
func (s *site) releaseOf(t *testing.T, host string) (release int) {
	t.Helper()
	found := s.root(t, host, `cd /opt/ferry; [ -e current ] || exit 0
		test -z "$(find current/ -xtype l)"
		grep -A2 '"bundle"' state.json | tail -1 | tr -dc 0-9; echo
		for run in $(grep -ho '/opt/ferry/store/[^ ]*/run' current/services/*); do
			cat "$run" "${run%/run}"/*-env.sh 2>/dev/null | grep -oE '/opt/ferry/store/(spark|hadoop)-[0-9a-f]{16}' || test -x "$run"
		done | cat - <(realpath current/spark current/hadoop) | sort -u | while read -r tree; do
			find "$tree" -name 'spark-core_*.jar' -o -name 'hadoop-common-*[0-9].jar' | sed 's/.*-//; s/.jar$//'
		done`)
	if found == "" {
		return 0
	}
	_, _ = fmt.Sscan(found, &release)
	if release < 1 || !slices.Equal(strings.Fields(found)[1:], []string{stacks[release-1].hadoop, stacks[release-1].spark}) {
		t.Fatalf("%s is not on one whole release: %q", host, found)
	}
	return release
}

// requireRelease also checks that the cluster is healthy, which includes that each daemon runs from that release.
func (s *site) requireRelease(t *testing.T, want int) {
	t.Helper()
	status := s.status(t)
	for _, host := range status.Hosts {
		if got := s.releaseOf(t, host.Name); got != want {
			t.Fatalf("%s has release %d, want %d", host.Name, got, want)
		}
	}
	if !status.Healthy {
		s.install(t, "status").OK()
	}
}

// keepFiles writes files of many blocks to a folder in HDFS, and returns a check of all their SHA-256 sums.
func (s *site) keepFiles(t *testing.T, folder string) (check func()) {
	t.Helper()
	sums := s.login(t, "edge", "analyst", `mkdir `+folder+`; for n in 1 2 3 4; do head -c ${n}000000 /dev/urandom >`+folder+`/$n; done
		hdfs dfs -Ddfs.blocksize=1m -put `+folder+`; sha256sum `+folder+`/*`).OK().Stdout
	return func() {
		t.Helper()
		s.login(t, "edge", "analyst", "rm -rf "+folder+"; hdfs dfs -get "+folder+"; sha256sum "+folder+"/*").Expect(0, sums)
	}
}

const analyst = "[[user]]\nname = 'analyst'\n"
