package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// generateKeys writes exports of one key at several stages, and signatures of a.tgz by its primary key and its subkey.
const generateKeys = `
at() { time=$1; shift; gpg --batch --yes --passphrase '' --faked-system-time "${time}T000000!" "$@"; }
edit() { commands=$1; shift; printf "$commands" | gpg --no-tty --command-fd 0 --faked-system-time 20200301T000000! "$@"; }
get_fingerprint() { gpg --with-colons --list-keys "$1" | grep ^fpr | sed -n "$2p" | cut -d: -f10; }
save() { gpg --armor --export "$key" > "$1"; }
# reset restores the public key to the file "key".
reset() { rm pubring.kbx; gpg --batch --import key other; }

at 20200101 --quick-generate-key other@example.org ed25519 sign never
gpg --armor --export > other
at 20200101 --quick-generate-key release@example.org ed25519 sign 1y
key=$(get_fingerprint release@ 1); save without-subkey
at 20200102 --quick-add-key $key ed25519 sign 1y
subkey=$(get_fingerprint release@ 2); save key
gpg --export $key > binary
cp openpgp-revocs.d/$key.rev disabled-certificate; sed 's/^:-/-/' disabled-certificate > certificate

sign() { file=$1; shift; at "$@" --armor --output $file --detach-sign a.tgz; }
sign primary.asc 20200201 -u $key!
sign subkey.asc 20200201 -u $subkey!
sign expired.asc 20200201 -u $key! --default-sig-expire 1d
sign text.asc 20200201 -u $key! --textmode
sign notation.asc 20200201 -u $key! --sig-notation '!unknown@example.org=1'
sign before-key.asc 20190101 -u $key! --ignore-time-conflict --ignore-valid-from
sign future.asc 20900101 -u other@
sed '/^$/d' primary.asc > no-blank-line.asc

at 20200301 --quick-set-expire $key never; at 20200301 --quick-set-expire $key never $subkey; save renewed; reset
gpg --batch --import certificate; save revoked; reset
edit 'key 1\nrevkey\ny\n0\n\ny\nsave\n' --edit-key $key; save subkey-revoked; reset
edit 'change-usage\nS\nQ\nsave\n' --expert --edit-key $key; save certify-only; reset
at 20200301 --quick-add-uid $key new@example.org; at 20200302 --quick-revoke-uid $key release@example.org; save user-id-revoked; reset
edit 'addrevoker\nother@example.org\ny\nsave\n' --edit-key $key; save with-revoker
edit 'y\ny\n0\n\ny\n' --armor -u other@ --output revoked-by-revoker --desig-revoke $key; reset

at 20900101 --quick-generate-key future@example.org ed25519 sign never
gpg --armor --export future@ > future-key
sign future-key.asc 20900102 -u future@

at 20200101 --quick-generate-key rsa@example.org rsa1024 sign never
gpg --armor --export rsa@ > rsa
sign rsa.asc 20200201 -u rsa@
edit 'y\n0\n\ny\n' --cert-digest-algo RIPEMD160 --armor --output ripemd-certificate --gen-revoke rsa@
`

// gpgVerify prints gpg's status keyword for a signature. It imports twice, because gpg applies a
// revocation certificate only to a key that it already has.
const gpgVerify = `
export GNUPGHOME=$(mktemp -d "$PWD/verifier.XXXXXX")
for pass in 1 2; do gpg --batch --no-autostart --import KEYS || true; done
gpg --batch --no-autostart --status-fd 1 --verify %s a.tgz | grep -oE '(GOOD|BAD|ERR|EXP|EXPKEY|REVKEY)SIG'`

func TestSignatureResultMatchesGnuPG(t *testing.T) {
	run := tools(t)
	run(generateKeys)
	for _, c := range []struct{ keysCommand, signatureFile, gpgStatus, message string }{
		{"cat other key", "primary.asc", "EXPKEYSIG", ""},
		{"cat renewed revoked", "primary.asc", "REVKEYSIG", "is revoked"},
		{"cat revoked renewed", "primary.asc", "REVKEYSIG", "is revoked"},
		{"cat renewed other revoked", "subkey.asc", "REVKEYSIG", "is revoked"},
		{"cat renewed certificate", "primary.asc", "REVKEYSIG", "is revoked"},
		{"cat certificate renewed", "primary.asc", "REVKEYSIG", "is revoked"},
		{"cat renewed disabled-certificate", "primary.asc", "GOODSIG", ""},
		{"cat other certificate key", "future.asc", "GOODSIG", "check the clock"},
		{"cat renewed subkey-revoked", "subkey.asc", "REVKEYSIG", "is revoked"},
		{"cat subkey-revoked renewed", "subkey.asc", "REVKEYSIG", "is revoked"},
		{"cat renewed subkey-revoked", "primary.asc", "GOODSIG", ""},
		{"cat other renewed revoked-by-revoker", "primary.asc", "REVKEYSIG", "is revoked"},
		{"cat other renewed with-revoker", "primary.asc", "GOODSIG", ""},
		{"cat renewed revoked-by-revoker", "primary.asc", "GOODSIG", ""},
		{"cat rsa", "rsa.asc", "GOODSIG", ""},
		{"cat rsa ripemd-certificate", "rsa.asc", "REVKEYSIG", "has a revocation"},
		{"cat key user-id-revoked", "primary.asc", "EXPKEYSIG", ""},
		{"cat key renewed", "subkey.asc", "GOODSIG", ""},
		{"cat renewed key", "subkey.asc", "GOODSIG", ""},
		{"cat without-subkey renewed", "subkey.asc", "GOODSIG", ""},
		{"cat without-subkey", "subkey.asc", "ERRSIG", "none of the publisher's keys"},
		{"cat key certify-only", "primary.asc", "ERRSIG", "none of the publisher's keys"},

		{"sed '/^$/d' renewed", "primary.asc", "GOODSIG", ""},
		{"sed 's/^$/Comment: a=b/' renewed", "primary.asc", "GOODSIG", ""},
		{"sed '/^=....$/d' renewed", "primary.asc", "GOODSIG", ""},
		{"sed /-END/d other; sed /-END/d renewed", "primary.asc", "GOODSIG", ""},
		{`sed 's/$/ \r/' renewed`, "primary.asc", "GOODSIG", ""},
		{`sed '4{N;N;s/\n/ /g}' renewed`, "primary.asc", "GOODSIG", ""},
		{"cat binary", "subkey.asc", "EXPKEYSIG", ""},

		{"cat renewed", "no-blank-line.asc", "GOODSIG", ""},
		{"cat renewed", "text.asc", "GOODSIG", ""},
		{"cat renewed", "expired.asc", "EXPSIG", "signature has expired"},
		{"cat key", "expired.asc", "EXPSIG", "signature has expired"},
		{"cat renewed", "notation.asc", "BADSIG", "critical notation"},
		{"cat renewed", "before-key.asc", "ERRSIG", "is older than its key"},
		{"cat future-key", "future-key.asc", "ERRSIG", "clock is wrong"},
	} {
		t.Run(c.keysCommand+" "+c.signatureFile, func(t *testing.T) {
			keys, signature := run("{ "+c.keysCommand+"; } | tee KEYS"), run("cat "+c.signatureFile)
			status := strings.TrimSpace(string(run(fmt.Sprintf(gpgVerify, c.signatureFile))))
			if status != c.gpgStatus {
				t.Errorf("gpg reports %s, expected %s", status, c.gpgStatus)
			}
			signer, err := CheckSignature(keys, signature, bytes.NewReader(release))
			if isValid := status == "GOODSIG" || status == "EXPKEYSIG"; isValid != (err == nil) {
				t.Fatalf("gpg reports %s, but CheckSignature returned %v", status, err)
			}
			if message := fmt.Sprint(err, signer.Warning); !strings.Contains(message, c.message) {
				t.Errorf("expected %q in %q", c.message, message)
			}
			if err != nil {
				return
			}
			// A bundle stores only Block.
			if again, err := CheckSignature([]byte(signer.Block), signature, bytes.NewReader(release)); err != nil || again.Fingerprint != signer.Fingerprint {
				t.Errorf("with the signer's blocks alone: got %+v, %v", again, err)
			}
		})
	}
}

// gpg 2.2 reports an expired key as expired although it is revoked, and loses the other two revocations on import.
func TestEveryValidRevocationApplies(t *testing.T) {
	run := tools(t)
	run(generateKeys)
	for _, keysCommand := range []string{"cat key revoked", "cat renewed other certificate", "cat renewed; sed '/^$/d' revoked"} {
		_, err := CheckSignature(run(keysCommand), run("cat subkey.asc"), bytes.NewReader(release))
		if err == nil || !strings.Contains(err.Error(), "is revoked") {
			t.Errorf("%s: got %v", keysCommand, err)
		}
	}
}

func TestEvidenceOfBundleFormat1Verifies(t *testing.T) {
	keys, keysErr := os.ReadFile("testdata/format1/key.asc")
	signature, signatureErr := os.ReadFile("testdata/format1/signature.asc")
	signer, err := CheckSignature(keys, signature, bytes.NewReader(release))
	if err = errors.Join(keysErr, signatureErr, err); err != nil || signer.Identity != "release@example.org" {
		t.Fatalf("got %+v, %v", signer, err)
	}
	// A lock pins the digest of Block.
	if signer.Block != string(keys) {
		t.Errorf("Block differs from the stored key:\n%s", signer.Block)
	}
}
