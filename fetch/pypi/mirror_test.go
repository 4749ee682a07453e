package pypi

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"ferry/fetch"
	"ferry/fetch/pypi/indextest"
)

func TestFaultyMirrorsGiveTheSameLock(t *testing.T) {
	// Its METADATA is further from the end than one range request reads.
	large := indextest.WheelWith("app-1", map[string]string{"data.bin": strings.Repeat("x", 1<<20)}, "lib")
	files := []indextest.File{large, wheel("lib-1", "Requires-Python: >=3.8"), wheel("lib-2", "Requires-Python: >=3.13")}
	for name, behaviour := range map[string]indextest.Behaviour{
		"none":               {},
		"no metadata":        {NoMetadata: true},
		"ranges overrun":     {NoMetadata: true, RangesOverrun: true},
		"no ranges":          {NoMetadata: true, NoRanges: true},
		"no content type":    {NoContentType: true},
		"empty pages":        {EmptyPageForUnknown: true},
		"no requires-python": {NoRequiresPython: true},
		"metadata missing":   {MissingMetadata: true},
		"metadata wrong":     {WrongMetadata: true},
		"no hashes":          {NoHashes: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := newSite(t, behaviour, files...)
			lacking := indextest.Serve(t, behaviour)
			s.require("--extra-index-url "+lacking.URL, "app").expect("app-1", "lib-1")
			if got := "sha256:" + s.artifact("app").SHA256; got != large.Hash() {
				t.Errorf("app is pinned as %s", got)
			}
		})
	}
}

func TestRejectedReleasesAreNotDownloaded(t *testing.T) {
	for _, behaviour := range []indextest.Behaviour{{}, {NoMetadata: true}} {
		s, server := newSite(t, behaviour, wheel("app-1"), wheel("app-2", "absent"))
		s.require("app").expect("app-1")
		if requests := server.Requests(); slices.Contains(requests, "/files/app-2-py3-none-any.whl") || !slices.Contains(requests, "/files/app-1-py3-none-any.whl") {
			t.Errorf("%+v: requests were %q", behaviour, requests)
		}
	}
}

func TestAPublicPackageCannotPassForAPrivateOne(t *testing.T) {
	private := indextest.Serve(t, indextest.Behaviour{}, wheel("ours-1", "lib"))
	locked := indextest.Serve(t, indextest.Behaviour{Login: "builder:secret"}, wheel("ours-1"))
	s := siteWith(t, wheel("ours-99"), wheel("lib-1"))
	s.require("--extra-index-url "+private.URL, "ours").expect("lib-1", "ours-1")
	s.require("--extra-index-url "+locked.URL, "ours").expectFailure("401", "needs a login")
}

func TestPinsHold(t *testing.T) {
	s, server := newSite(t, indextest.Behaviour{}, wheel("lib-1"), wheel("tool-1", "lib"))
	s.require("lib").expect("lib-1").keepPins()
	server.Publish(wheel("lib-2"), wheel("lib-1-cp311-cp311-manylinux1_x86_64"), wheel("tool-2", "lib>=2"))
	s.require("tool", "lib").expect("lib-1", "tool-1")
	s.require("lib>=2").expect("lib-2")

	server.Publish(wheel("lib-1", "Summary: other bytes"))
	s.require("lib").expectFailure("does not match the lock", "--upgrade lib")
	if !errors.Is(s.err, fetch.ErrMismatch) {
		t.Errorf("%v is not a mismatch", s.err)
	}
}

func TestAnUpgradeMovesOnlyThePinsThatItMust(t *testing.T) {
	s, server := newSite(t, indextest.Behaviour{}, wheel("lib-1"), wheel("other-1"))
	s.require("lib", "other").keepPins()
	server.Publish(wheel("lib-2"), wheel("other-2"), wheel("tool-1", "lib"), wheel("tool-2", "lib>=2"))
	s.request.Upgrading = true
	s.require("tool", "other").expect("lib-2", "other-1", "tool-2")
}

func TestInvalidFilesDoNotSelectAnOlderRelease(t *testing.T) {
	newest := wheel("app-2", "library")
	s, server := newSite(t, indextest.Behaviour{}, wheel("app-1"), wheel("library-1"))
	for _, metadata := range []string{strings.TrimSuffix(newest.Metadata, "rary\n"), "Metadata-Version: 2.1\n", "<html>Sign in</html>"} {
		server.Publish(indextest.File{Name: newest.Name, Body: newest.Body, Metadata: metadata})
		s, _ := newSite(t, indextest.Behaviour{})
		s.section = "index = '" + server.URL + "'\n"
		s.require("app").expect("app-2", "library-1")
	}
	withoutMetadata := indextest.WheelWith("app-2", map[string]string{"app-2.dist-info/METADATA": ""})
	for _, body := range [][]byte{nil, []byte("<html>Sign in</html>"), newest.Body[:len(newest.Body)/2], withoutMetadata.Body} {
		server.Publish(indextest.File{Name: newest.Name, Body: body})
		s.require("app").expectFailure(newest.Name, "not a sound wheel")
	}
}
