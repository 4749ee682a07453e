package guides

import (
	"os"
	"slices"
	"testing"

	"ferry/test/harness"
	"ferry/test/lab"
)

func newBuilder(t *testing.T, programs ...string) *reader {
	t.Helper()
	harness.Slow(t)
	harness.NeedLinuxAMD64(t) // the pages' bundles are for x86_64
	harness.NeedTool(t, "micromamba")
	harness.Binary(t, "ferry-install-linux-amd64")
	harness.Binary(t, "ferry-install-linux-arm64")
	return newReader(t, append(programs, "ferry-bundle")...)
}

func (r *reader) followGuide(t *testing.T, path string) {
	t.Helper()
	r.follow(t, path, slices.DeleteFunc(readPage(t, path).steps(), leftToMatrix))
}

// The auditor and the admin get only what their guides say that they have.
func TestGuides(t *testing.T) {
	builder := newBuilder(t)
	must(t, os.CopyFS(builder.dir, os.DirFS("testdata/project")))
	builder.followGuide(t, "docs/preparing.md")
	harness.Bundle(t, builder.dir, "inspect", "analytics.tar", "--json").Expect(0, `"pandas"`, `"org.apache.commons:commons-csv"`)
	builder.run(t, `test "$(stat -c %s analytics-2.tar)" -lt 5000000`).OK()

	t.Run("auditor", func(t *testing.T) {
		auditor := newReader(t, "ferry-bundle")
		auditor.receive(t, builder, "analytics.tar", "analytics-2.tar", "signing-key.pub", "check-bundle.sh")
		auditor.followGuide(t, "docs/auditing.md")
		auditor.run(t, "grep -q pkg:pypi/pandas@ analytics.cdx.json; grep -q builder@example.org analytics.html").OK()
	})

	t.Run("admin", func(t *testing.T) {
		l := lab.New(t, "master1", "worker1", "worker2", "edge1")
		admin := newReader(t)
		admin.command = l.Admin.Command
		admin.env = []string{"HOME=" + admin.dir}
		admin.run(t, "install -D "+l.SSHConfig+" ~/.ssh/config").OK()
		admin.alias(t, "ssh", harness.NeedTool(t, "ssh"), "-F", l.SSHConfig) // ssh ignores HOME
		admin.receive(t, builder, "analytics.tar", "analytics-2.tar", "allowed_signers", "check-bundle.sh")
		admin.followGuide(t, "docs/installing.md")
		admin.run(t, "grep -q Accepted acceptance.html; ./ferry-install audit").Expect(0, "CHG-1041", "CHG-1042", "CHG-1043")
		provokeJobMessages(t, l.Host("edge1"))
	})
}

// provokeJobMessages makes the mistakes that the troubleshooting page lists for jobs. The first also proves the rollback.
func provokeJobMessages(t *testing.T, edge *lab.Host) {
	result := harness.Run(t, edge.Login(t.Context(), lab.User, `exec 2>&1
		python -c "import tqdm"
		spark-submit --packages org.example:absent:1.0 first.py
		hdfs dfs -mkdir /elsewhere`))
	for _, q := range quotedMessages(t) {
		if q.section == jobsSection && !q.pattern.MatchString(result.Stdout) {
			t.Errorf("docs/troubleshooting.md:%d: want %q from %s", q.number, q.text, result)
		}
	}
}

func TestReadme(t *testing.T) {
	user := newBuilder(t, "ferry-install")
	user.env = []string{"XDG_DATA_HOME=" + roomyDir(t)}
	t.Cleanup(func() { user.run(t, "ferry-install stop --local") })
	// The others install Ferry and run its tests.
	steps := slices.DeleteFunc(readPage(t, "README.md").steps(), func(s step) bool { return s.section != "The main job" })
	user.follow(t, "README.md", steps)
}
