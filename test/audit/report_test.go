package audit

import (
	"bytes"
	"crypto/sha512"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"golang.org/x/crypto/ssh"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

func (s site) fingerprint() string { return ssh.FingerprintSHA256(s.Signer.PublicKey()) }

func TestReportOnASoundBundle(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release())
	type check struct{ Passed bool }
	findings := decode[struct {
		Verified bool
		Name     string
		Checks   []check
	}](harness.Bundle(t, s.Dir, "report", "a.tar", "--trust", s.Policy.Signers, "--json").OK().Stdout)
	equal(t, "verdict", findings.Verified && findings.Name == "sample", true)
	equal(t, "checks", findings.Checks, []check{{true}, {true}, {true}, {true}, {true}})
	contains(t, s.read("a.html"), "<title>Verified: a.tar")
}

func TestReportNamesEveryPackageUnderItsLicence(t *testing.T) {
	s := newSite(t)
	var wheels []content.Artifact
	for i, license := range []string{"", "", "", "", "", "OR", "LICENSE.txt", "3-Clause BSD License"} {
		wheels = append(wheels, s.wheel(fmt.Sprint("w", i), "1", license))
	}
	s.build("a.tar", archivetest.Release(wheels...))
	s.trusting("report", "a.tar").OK()
	contains(t, s.read("a.html"), `<td>Not stated</td><td class="number">7</td><td>w0, w1, w2, w3, w4, w5<details>`,
		"and 1 more</summary>w6</details>", `<td>BSD-3-Clause</td><td class="number">1</td><td>w7</td>`)
}

func TestReportOnAFailingBundle(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release())
	failed := func(result harness.Result, phrases ...string) {
		t.Helper()
		result.Expect(3, "NOT VERIFIED")
		contains(t, s.read("a.html"), append(phrases, "<title>NOT VERIFIED")...)
		check(os.Remove(s.Path("a.html")))
	}
	failed(s.trusting("report", "a.tar", "--threshold", "2"), "2 different trusted people", "Trusted:</b> builder@example.org")
	failed(s.run("report", "a.tar", "--trust", archivetest.New(t).Policy.Signers), "no trusted key", "Counts for nothing", "frames-2.0")
	s.damage("a.tar", "pkg:maven/org.example/logging")
	failed(s.trusting("report", "a.tar"), "embedded-", "Some jars inside archives are missing")
	check(os.Truncate(s.Path("a.tar"), 300_000))
	failed(s.trusting("report", "a.tar"), "truncated")
}

func TestReportRefusesBadInputWithoutAPage(t *testing.T) {
	s := newSite(t)
	s.build("a.tar", s.release())
	s.run("report", "a.tar", "--trust", "missing").Expect(2, "missing")
	s.trusting("report", "a.tar", "--since", "gone.tar").Expect(2, "gone.tar")
	s.trusting("report", "a.tar", "-o", "a.tar").Expect(2, "would replace")
	if _, err := os.Stat(s.Path("a.html")); err == nil {
		t.Error("a page was written")
	}
}

func TestReportLabelsPublishersEvidence(t *testing.T) {
	s := newSite(t)
	key := must(openpgp.NewEntity("Release manager", "", "release@example.org", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA}))
	fingerprint := fmt.Sprintf("%X", key.PrimaryKey.Fingerprint)
	var keys, signature bytes.Buffer
	armored := must(armor.Encode(&keys, openpgp.PublicKeyType, nil))
	check(errors.Join(key.Serialize(armored), armored.Close(), openpgp.DetachSign(&signature, key, strings.NewReader("signed1"), nil)))
	wheel := s.wheel("signed", "1", "")
	vouch := func(kind string, text []byte) content.Artifact {
		a := s.Artifact(content.KindEvidence, kind, text)
		a.Evidence = &content.Evidence{Type: kind, Subject: wheel.SHA256}
		return a
	}
	checksum := func(data string) content.Artifact {
		return vouch("checksum", fmt.Appendf(nil, "%x  %s\n", sha512.Sum512([]byte(data)), wheel.File))
	}
	s.build("a.tar", s.release(wheel, checksum("signed1"), vouch("signature", signature.Bytes()), vouch("keys", keys.Bytes())))

	s.trusting("report", "a.tar").OK()
	contains(t, s.read("a.html"), fingerprint, "sha512 checksum supplied by the operator; signature supplied by the operator")
	s.trusting("report", "a.tar", "--publisher-key", fingerprint, "--publisher-key", strings.Repeat("A", 40)).OK()
	contains(t, s.read("a.html"), "sha512 checksum supplied by the operator; signature authenticated", "signed nothing in this bundle")

	s.build("a.tar", s.release(wheel, checksum("other bytes")))
	s.trusting("report", "a.tar").Expect(3, wheel.File)
	contains(t, s.read("a.html"), "NOT VERIFIED", "Failed: Each whole file")
}
