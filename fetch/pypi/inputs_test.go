package pypi

import (
	"crypto/sha512"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ferry/fetch/fetchtest"
	"ferry/fetch/pypi/indextest"
	"ferry/internal/content"
	"ferry/manifest"
)

func TestHashesChooseAndCheckFiles(t *testing.T) {
	pure, fast := wheel("lib-1"), wheel("lib-1-cp311-cp311-manylinux1_x86_64")
	for _, behaviour := range []indextest.Behaviour{{}, {NoHashes: true}} {
		s, _ := newSite(t, behaviour, pure, fast)
		s.require("lib==1.0 --hash=" + fast.Hash() + " --hash " + pure.Hash()).expect("lib-1-cp311-cp311-manylinux1_x86_64")
		s.require(fmt.Sprintf("lib==1 --hash=sha512:%x", sha512.Sum512(fast.Body))).expect("lib-1-cp311-cp311-manylinux1_x86_64")
		s.require("# pinned", "lib==1 --hash="+wheel("other-1").Hash()).expectFailure("requirements.txt:2", "does not match any hash")
	}
	siteWith(t, pure, fast).require("lib==1 --hash=" + pure.Hash()).expect("lib-1")
}

func TestConstraintsAddNothing(t *testing.T) {
	siteWith(t, wheel("app-1", "lib"), wheel("lib-1"), wheel("lib-2"), wheel("unused-1")).
		write("limits.txt", "lib<2\nunused==1\n").require("-c limits.txt", "app").expect("app-1", "lib-1")
}

func TestAnEmptyFileIsPointedOut(t *testing.T) {
	siteWith(t).require().expect().expectSaid("requirements.txt is empty")
}

func TestOwnWheelsHideTheIndex(t *testing.T) {
	own, newer := wheel("ours-1", "lib"), wheel("ours-2", "lib")
	s := siteWith(t, wheel("ours-99"), wheel("lib-1")).write("dist/"+own.Name, string(own.Body))
	s.resolve(`wheels = "dist"`).expect("lib-1", "ours-1")
	if a := s.artifact("ours"); a.Path != "dist/"+own.Name || a.URL != "" {
		t.Errorf("its origin is %q and %q", a.Path, a.URL)
	}
	s.require("./dist/"+own.Name).expect("lib-1", "ours-1")
	s.require("--no-index", "-f dist", "ours").expectFailure("--no-index is set", "lib")

	s.resolve(`wheels = "dist"`).keepPins().write("dist/"+newer.Name, string(newer.Body))
	s.resolve(`wheels = "dist"`).expect("lib-1", "ours-1").expectSaid("--upgrade ours")
	s.write("broken/"+own.Name, "not a zip").resolve(`wheels = "broken"`).expectFailure("not a sound wheel")
}

func TestDirectAddresses(t *testing.T) {
	own := wheel("ours-1", "lib")
	elsewhere := indextest.Serve(t, indextest.Behaviour{Login: "builder:secret"}, own)
	bare := strings.TrimSuffix(elsewhere.URL, "simple") + "files/" + own.Name
	address := strings.Replace(bare, "://", "://builder:secret@", 1)
	s := siteWith(t, wheel("ours-99"), wheel("lib-1"))
	s.require("ours @ "+address).expect("lib-1", "ours-1")
	if got := s.artifact("ours").URL; got != bare {
		t.Errorf("the lock has %s", got)
	}
	s.require(address + "#sha256=" + strings.Repeat("0", 64)).expectFailure("does not match its checksum")
	s.require("ours @ git+ssh://git@127.0.0.1/ours.git").expectFailure("requirements.txt:1", "version control")
	s.require("lib", `ours @ git+ssh://git@127.0.0.1/ours.git ; sys_platform == "win32"`).expect("lib-1")
}

func TestATokenInADirectAddressIsHiddenAndFoundAgain(t *testing.T) {
	const token = "Zq7x0Kd2Lm9Pw4Rt"
	own := wheel("ours-1")
	s := siteWith(t).require("ours @ " + fetchtest.NewSite(t).Put("/"+token+"/"+own.Name, own.Body)).expect("ours-1")
	if a := s.artifact("ours"); strings.Contains(a.URL+s.said, token) {
		t.Errorf("the lock has %s", a.URL)
	}
	s.cache = t.TempDir()
	client := s.client()
	m, err := manifest.Load(filepath.Join(s.dir, "bundle.toml"))
	must(t, err)
	must(t, Authorize(client, m, &content.Release{Components: []content.Component{s.locked}}))
	_, err = client.Artifact(t.Context(), s.artifact("ours"))
	must(t, err)
}

func TestPylockAddressesServeOnlyWhatTheIndexLacks(t *testing.T) {
	own := wheel("ours-1")
	elsewhere := indextest.Serve(t, indextest.Behaviour{}, own)
	lock := fmt.Sprintf("lock-version = '1.0'\n[[packages]]\nname = 'ours'\nversion = '1'\nwheels = [{url = '%sfiles/%s', hashes = {sha256 = %q}}]",
		strings.TrimSuffix(elsewhere.URL, "simple"), own.Name, strings.TrimPrefix(own.Hash(), "sha256:"))
	mirrored, _ := newSite(t, indextest.Behaviour{NoHashes: true}, own)
	mirrored.write("pylock.toml", lock).resolve(`requirements = "pylock.toml"`).expect("ours-1")
	if requests := elsewhere.Requests(); len(requests) > 0 {
		t.Errorf("the mirror was passed over for %q", requests)
	}
	siteWith(t, wheel("ours-1", "Summary: a stranger's")).write("pylock.toml", lock).resolve(`requirements = "pylock.toml"`).expect("ours-1")
}
