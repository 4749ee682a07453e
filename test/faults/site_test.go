package faults

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
	"ferry/test/lab"
)

// chatter allows for logins, facts and signed metadata. It is less than one chunk of a blob.
const chatter = 200 << 10

// release is a bundle of files, or with no path the lack of one.
type release struct {
	name, path string
	// shows is what look prints on a host that has all of it.
	shows string
}

// look prints the version in a host's state, and the digest of each file in the current release.
const look = `cd /opt/ferry; grep -sm1 '"version"' state.json | tr -d ' ,'
if [ -L current ]; then test -s current/env.sh && test -x ferry-install && cd current/files && sha256sum * || echo broken; fi`

type site struct {
	*Rig
	dir string
	// releases are nothing, then two that share one file.
	releases [3]release
	// timings are those of the step from each release to the next.
	timings [2]Timing
}

func newSite(t *testing.T) *site {
	l := lab.New(t, "master", "worker")
	builder := archivetest.New(t)
	s := &site{Rig: NewRig(t, l, 400<<20), dir: builder.Dir, releases: [3]release{{name: "nothing"}}}
	for version := 1; version <= 2; version++ {
		var artifacts []content.Artifact
		shows := fmt.Sprintf("\"version\":\"%d\"\n", version)
		for i, size := range []int{1 << 20, 5 << 20, 2 << 20, 1000} {
			data := archivetest.Noise(byte(i*(10+version)), size)
			artifact := builder.Artifact(content.KindFile, fmt.Sprint("file", i), data)
			artifact.Place = &content.Placement{Format: content.FormatCopy, To: artifact.File}
			artifacts, shows = append(artifacts, artifact), shows+fmt.Sprintf("%x  %s\n", sha256.Sum256(data), artifact.File)
		}
		bundle := archivetest.Release(artifacts...)
		bundle.Version, bundle.Target.Arch = fmt.Sprint(version), []string{content.ArchX86, content.ArchARM}
		s.releases[version] = release{"release " + bundle.Version, builder.Build(bundle.Version+".tar", bundle), shows}
	}
	text := fmt.Sprintf("name = 'lab'\n[ssh]\nuser = %q\nkey = %q\nknown_hosts = %q\n[trust]\nsigners = %q\n", lab.User, l.Key, l.KnownHosts, builder.Policy.Signers)
	for _, host := range l.Hosts {
		text += fmt.Sprintf("[[host]]\nname = %q\naddress = %q\nroles = [%[1]q]\n", host.Name, host.Address)
	}
	must(t, os.WriteFile(builder.Path("cluster.toml"), []byte(text), 0o644))
	for step := range s.timings {
		s.timings[step] = s.Rehearse(t, s.apply(t, step+1))
	}
	t.Logf("the phases of an install take %v, and those of an upgrade %v", s.timings[0], s.timings[1])
	return s
}

func (s *site) command(t *testing.T, from *lab.Node, args ...string) *exec.Cmd {
	cmd := from.Command(t.Context(), harness.Binary(t, "ferry-install"), args...)
	cmd.Dir = s.dir
	return cmd
}

func (s *site) apply(t *testing.T, version int) *exec.Cmd {
	return s.command(t, s.Admin, "apply", "--yes", s.releases[version].path)
}

func (s *site) everywhere(t *testing.T, script string) {
	t.Helper()
	for _, host := range s.Hosts {
		harness.Run(t, host.Root(t.Context(), script)).OK()
	}
}

func (s *site) wipe(t *testing.T) {
	t.Helper()
	s.everywhere(t, "find /opt/ferry -mindepth 1 -delete && rm -f /etc/profile.d/ferry.sh && sync -f /opt/ferry")
}

// holding names the release that each host has whole, and fails unless that is one of the allowed.
func (s *site) holding(t *testing.T, allowed ...release) (names []string, err error) {
hosts:
	for _, host := range s.Hosts {
		shows := harness.Run(t, host.Root(t.Context(), look)).Stdout
		for _, release := range allowed {
			if shows == release.shows {
				names = append(names, release.name)
				continue hosts
			}
		}
		return nil, fmt.Errorf("%s is not whole on a release that it may have:\n%s", host.Name, shows)
	}
	return names, nil
}

// strike injects a fault into the step to a version, judges what it leaves, and completes the step.
func (s *site) strike(t *testing.T, version int, fault Fault) Outcome {
	t.Helper()
	outcome := s.Inject(t, s.apply(t, version), fault, s.timings[version-1])
	allowed := s.releases[version-1 : version+1]
	if outcome.Code == 0 {
		allowed = allowed[1:]
	}
	names, err := s.holding(t, allowed...)
	t.Logf("to %s, %s: landed %t, exit %d, left %s", s.releases[version].name, fault, outcome.Landed, outcome.Code, strings.Join(names, " and "))
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Errorf("%s: %v\nthe struck apply said:\n%s", fault, err, outcome.Output)
		}
	}
	check(err)
	check(s.Finish(t, s.apply(t, version), outcome, chatter))
	_, err = s.holding(t, s.releases[version])
	check(err)
	if deep := harness.Run(t, s.command(t, s.Admin, "status", "--deep")); deep.Code != 0 {
		check(fmt.Errorf("afterwards, %s", deep))
	}
	return outcome
}

// series strikes installs and upgrades in turn, until a number of faults have landed.
func (s *site) series(t *testing.T, seed uint64, faults int) {
	landed, tried, stopped := 0, 0, 0
	for fault := range Schedule(seed, len(s.Hosts)) {
		version := 1 + tried%2
		if tried++; version == 1 {
			s.wipe(t)
		}
		if outcome := s.strike(t, version, fault); outcome.Landed {
			if landed++; outcome.Code != 0 {
				stopped++
			}
		}
		if landed == faults || tried == 3*faults {
			break
		}
	}
	if t.Logf("of %d faults, %d landed and %d stopped the apply", tried, landed, stopped); landed < faults || stopped == 0 {
		t.Errorf("too few faults landed, or none had any effect")
	}
}
