package media

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

func TestKeygenLosesNothing(t *testing.T) {
	s := newSite(t)
	key, trusted := s.read("key"), bytes.TrimSpace(s.read("allowed_signers"))
	s.write("allowed_signers", trusted)
	s.bundle("keygen --out key").Expect(2, "already exists")
	s.write("lone.pub", nil)
	s.bundle("keygen --out lone").Expect(2, "lone.pub")
	s.bundle("keygen --out allowed_signers").Expect(2)
	s.bundle("keygen --out odd --name a,b").Expect(2)
	s.bundle("keygen --out odd --type dsa").Expect(2, "ed25519")
	s.wantNone("lone", "odd*")
	s.bundle("keygen --out second").OK()
	if now := s.read("allowed_signers"); !bytes.Equal(s.read("key"), key) || !bytes.HasPrefix(now, append(trusted, '\n')) || bytes.Count(now, []byte("\n")) != 2 {
		t.Errorf("the key changed, or the trust file is now:\n%s", now)
	}
	// ssh-keygen also refuses a key that others can read.
	s.tool("ssh-keygen", "-y", "-f", "second").Expect(0, s.publicKey("second"))

	s.write("allowed_signers", append([]byte("\ufeff"), trusted...))
	s.bundle("keygen --out third").OK()
	if !bytes.HasPrefix(s.read("allowed_signers"), append(trusted, '\n')) {
		t.Errorf("the trust file is now:\n%s", s.read("allowed_signers"))
	}
}

func TestKeygenAfterALostKey(t *testing.T) {
	s := newSite(t)
	s.shell("rm key").OK()
	s.bundle("keygen --out key").Expect(2, "its private half, key, is not there", "another --out")
	s.wantNone("key")
	s.shell("rm key.pub").OK()
	s.bundle("keygen --out key").Expect(0, "allowed_signers still trusts", "line 1: "+builder+" SHA256:")
}

func TestABareKeyIsNoTrustFile(t *testing.T) {
	s := newSite(t)
	s.build("-o b.tar")
	_, remedy, _ := strings.Cut(s.bundle("verify b.tar --trust key.pub").Expect(2, "key.pub is a bare public key").Stderr, "run: ")
	s.shell("rm allowed_signers; " + remedy).OK()
	s.inside("verify b.tar").OK()
}

func TestThresholdCountsPeople(t *testing.T) {
	s := newSite(t)
	s.bundle("keygen --out spare --name " + builder).OK()
	s.bundle("keygen --out auditor --type ecdsa").OK()
	s.bundle("keygen --out elsewhere/stranger").OK()
	s.build("-o b.tar")
	built, file := s.read("b.tar"), must(os.Stat(s.path("b.tar")))

	for _, key := range []string{"key", "spare", "elsewhere/stranger"} {
		s.bundle("sign b.tar --key " + key).OK()
		s.inside("verify b.tar --threshold 2").Expect(3, "2 different trusted people and has 1")
	}
	s.bundle("sign b.tar --key auditor").OK()
	s.inside("verify b.tar --threshold 2").Expect(0, "auditor-", "counts for nothing: the key is not in allowed_signers")
	s.inside("verify b.tar --threshold 3").Expect(3)
	s.inside("verify b.tar --threshold 2 --revoked auditor.pub").Expect(3, "revoked")
	s.inside("verify b.tar --revoked absent").Expect(2, "absent")

	payload := built[:bytes.LastIndex(built, []byte("signatures/"))]
	if !bytes.HasPrefix(s.read("b.tar"), payload) || !os.SameFile(file, must(os.Stat(s.path("b.tar")))) {
		t.Error("signing rewrote the bundle")
	}

	s.flip("b.tar", modelSize/2)
	s.bundle("sign b.tar --key key").Expect(3, "model.bin")
}

func TestEveryTypeOfKeyAgreesWithOpenSSH(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	for _, kind := range []string{"ed25519", "ecdsa -b 256", "ecdsa -b 521", "rsa -b 2048", "rsa -b 2048 -m PEM"} {
		s.shell("rm -f theirs*; ssh-keygen -q -N '' -f theirs -t " + kind).OK()
		s.trust("auditor " + s.publicKey("theirs"))
		s.bundle("build --key theirs -o ours.tar").OK()
		s.inside("verify ours.tar").OK()
		s.recipe("ours.tar").OK()

		s.build("-o b.tar")
		s.inside("verify b.tar").Expect(3, "no trusted key")
		s.shell("tar -xOf b.tar SHA256SUMS | ssh-keygen -Y sign -n ferry-bundle -f theirs | sed 's/$/\r/' >made.sig").OK()
		s.bundle("sign b.tar --signature made.sig").OK()
		s.inside("verify b.tar").Expect(0, "auditor")
	}
	s.shell("tar -xOf b.tar SHA256SUMS | ssh-keygen -Y sign -n git -f key >git.sig; echo other | ssh-keygen -Y sign -n ferry-bundle -f key >other.sig").OK()
	s.bundle("sign b.tar --signature git.sig").Expect(3, "namespace")
	s.bundle("sign b.tar --signature other.sig").Expect(3, "does not match")
	s.bundle("sign b.tar --key bundle.toml").Expect(2, "not an SSH key")
}

func TestPassphrase(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.bundle("keygen --out locked --protect").Expect(2, "FERRY_PASSPHRASE")
	bare := s.env
	s.env = append(s.env, "FERRY_PASSPHRASE=open sesame")
	s.bundle("keygen --out locked --protect --type rsa").OK()
	s.tool("ssh-keygen", "-y", "-P", "open sesame", "-f", "locked").Expect(0, s.publicKey("locked"))
	s.bundle("build --key locked -o b.tar").OK()
	s.inside("verify b.tar").Expect(0, "ssh-rsa")
	s.env = append(s.env, "FERRY_PASSPHRASE=wrong")
	s.bundle("sign b.tar --key locked").Expect(2, "passphrase for locked is wrong")
	s.env = bare
	s.bundle("sign b.tar --key locked").Expect(2, "needs a passphrase")
}

func TestAgent(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	socket := filepath.Join(t.TempDir(), "agent")
	agent := s.command(harness.NeedTool(t, "ssh-agent"), "-D", "-a", socket)
	must(0, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	s.bundle("build --key key.pub -o b.tar").Expect(2, "SSH_AUTH_SOCK")
	s.env = append(s.env, "SSH_AUTH_SOCK="+socket)
	for start := time.Now(); s.tool("ssh-add", "key").Code != 0; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("ssh-agent did not start")
		}
	}
	s.bundle("keygen --out second --type rsa").OK()
	s.bundle("build --key second.pub -o b.tar").Expect(2, "does not hold it")
	s.shell("rm key; ssh-add second; ssh-keygen -p -N 'never typed' -f second").OK()
	s.bundle("build --key key.pub -o b.tar").OK()
	s.bundle("sign b.tar --key second").OK()
	s.inside("verify b.tar --threshold 2").OK()
}

func TestNamesOfOnePersonCountOnce(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.bundle("keygen --out spare").OK()
	s.bundle("keygen --out unused").OK()
	s.build("-o b.tar")
	s.bundle("sign b.tar --key spare").OK()
	key, spare, unused := " "+s.publicKey("key"), " "+s.publicKey("spare"), " "+s.publicKey("unused")
	for _, lines := range [][]string{
		{"builder" + key, "Builder" + spare},
		{"builder" + key, "ops" + spare, "builder,ops" + unused},
		{"builder" + unused, "builder" + key, "ops" + spare, "ops" + unused},
		{"builder" + key, `ops namespaces="git"` + key, "ops" + spare},
	} {
		s.trust(lines...)
		s.inside("verify b.tar --threshold 2").Expect(3, "people and has 1")
	}
	s.trust("builder"+key, "ops"+spare, "*"+unused)
	s.inside("verify b.tar --threshold 2").OK()
}

// render contacts no host that is described this fully.
func TestTheClusterFileCanDemandAThreshold(t *testing.T) {
	harness.Slow(t)
	s := newSite(t)
	s.write("cluster.toml", []byte(`name = "prod"
[trust]
threshold = 2
[[host]]
name = "node01"
address = "127.0.0.1"
roles = ["master", "worker", "edge"]
cores = 8
memory = "32GiB"
`))
	s.build("-o b.tar")
	s.inside("render b.tar --out rendered --threshold 1").Expect(3, "2 different trusted people and has 1")
	s.bundle("keygen --out auditor").OK()
	s.bundle("sign b.tar --key auditor").OK()
	s.inside("render b.tar --out rendered").OK()
}

func TestTheSigningKeyIsNeverBundled(t *testing.T) {
	s := newSite(t)
	s.manifest("1", "./key")
	s.bundle("build --key key -o b.tar").Expect(2, "signing key")
	s.wantNone("b.tar*")
}
