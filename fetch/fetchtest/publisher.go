package fetchtest

import (
	"bytes"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Publisher is a release manager with an OpenPGP key.
type Publisher struct {
	Fingerprint string
	// Keys is the public key, armoured.
	Keys []byte

	t      testing.TB
	entity *openpgp.Entity
	config *packet.Config
}

// NewPublisher makes a key.
func NewPublisher(t testing.TB) *Publisher { return NewPublisherWithClock(t, time.Now) }

// NewPublisherWithClock makes a key, and dates the key and its signatures by now.
func NewPublisherWithClock(t testing.TB, now func() time.Time) *Publisher {
	config := &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA, Time: now}
	entity, err := openpgp.NewEntity("Release manager", "", "release@example.org", config)
	must(t, err)
	p := &Publisher{Fingerprint: fmt.Sprintf("%X", entity.PrimaryKey.Fingerprint), t: t, entity: entity, config: config}
	p.Keys = p.exportKey(entity)
	return p
}

func (p *Publisher) exportKey(entity *openpgp.Entity) []byte {
	var keys bytes.Buffer
	block, err := armor.Encode(&keys, openpgp.PublicKeyType, nil)
	must(p.t, err)
	must(p.t, entity.Serialize(block))
	must(p.t, block.Close())
	return keys.Bytes()
}

// ExportRevokedKeys returns Keys, followed by a second block in which the key is revoked.
func (p *Publisher) ExportRevokedKeys() []byte {
	revoked := *p.entity
	must(p.t, revoked.RevokeKey(packet.KeyCompromised, "", p.config))
	return fmt.Appendf(nil, "%s\n%s", p.Keys, p.exportKey(&revoked))
}

// Sign returns an armoured, detached signature.
func (p *Publisher) Sign(data []byte) []byte {
	var signature bytes.Buffer
	must(p.t, openpgp.ArmoredDetachSign(&signature, p.entity, bytes.NewReader(data), p.config))
	return signature.Bytes()
}

// PutApache publishes a tarball as Apache does, at a path such as /spark/spark-3.5.7/spark-3.5.7-bin-hadoop3.tgz.
func (s *Site) PutApache(p *Publisher, file string, data []byte) {
	s.Put(file, data)
	s.Put(file+".sha512", fmt.Appendf(nil, "%x  %s\n", sha512.Sum512(data), path.Base(file)))
	s.Put(file+".asc", p.Sign(data))
	s.Put(path.Dir(path.Dir(file))+"/KEYS", fmt.Appendf(nil, "Keys of the release managers.\n\n%s\n\npub   ed25519\n%s\n", NewPublisher(s.t).Keys, p.Keys))
}

// PutTemurin publishes the latest JDK of a major version as Adoptium does, and returns the tarball's path.
// The release is named like "jdk-17.0.20+8", and the architecture like "x64".
func (s *Site) PutTemurin(p *Publisher, major, release, architecture string, data []byte) string {
	version := strings.TrimLeft(release, "jdk-")
	name := fmt.Sprintf("OpenJDK%sU-jdk_%s_linux_hotspot_%s.tar.gz", major, architecture, strings.NewReplacer("+", "_", "-", "").Replace(version))
	folder := "/adoptium/temurin" + major + "-binaries/releases/download/"
	file, link := folder+release+"/"+name, s.URL+folder+url.QueryEscape(release)+"/"+name
	var signature bytes.Buffer
	must(s.t, openpgp.DetachSign(&signature, p.entity, bytes.NewReader(data), p.config))
	s.Put(file, data)
	s.Put(file+".sig", signature.Bytes())
	s.Put(file+".sha256.txt", []byte(SHA256(data)+"  "+name+"\n"))
	s.Put("/artifactory/api/gpg/key/public", p.Keys)

	binary := map[string]any{"architecture": architecture, "os": "linux", "image_type": "jdk", "package": map[string]any{
		"name": name, "link": link, "size": len(data), "checksum": SHA256(data), "checksum_link": link + ".sha256.txt", "signature_link": link + ".sig",
	}}
	reply := func(endpoint, key string, value any) {
		text, err := json.Marshal([]map[string]any{{"release_name": release, key: value}})
		must(s.t, err)
		s.Put("/v3/assets/"+endpoint+"@"+architecture, text)
	}
	reply("latest/"+major+"/hotspot", "binary", binary)
	var security int
	if _, err := fmt.Sscanf(version, major+".0.%d", &security); err == nil {
		reply(fmt.Sprintf("version/[%s.0.%d,%[1]s.0.%[3]d)", major, security, security+1), "binaries", []any{binary})
	}
	return file
}

// PutStandalone publishes the latest release of python-build-standalone, with the same data for each
// version and architecture, and with the other flavours that a real release lists.
func (s *Site) PutStandalone(tag string, data []byte, versions ...string) {
	var sums bytes.Buffer
	for _, version := range versions {
		for _, triple := range []string{"x86_64-unknown-linux-gnu", "x86_64_v3-unknown-linux-gnu", "x86_64-unknown-linux-musl", "aarch64-unknown-linux-gnu"} {
			for _, flavour := range []string{"install_only.tar.gz", "install_only_stripped.tar.gz", "freethreaded-install_only_stripped.tar.gz", "debug-full.tar.zst"} {
				name := fmt.Sprintf("cpython-%s+%s-%s-%s", version, tag, triple, flavour)
				s.Put("/"+tag+"/"+name, data)
				fmt.Fprintf(&sums, "%s  %s\n", SHA256(data), name)
			}
		}
	}
	s.Put("/"+tag+"/SHA256SUMS", sums.Bytes())
	s.Put("/latest-release.json", fmt.Appendf(nil, `{"version": 1, "tag": %q, "asset_url_prefix": %q}`, tag, s.URL+"/"+tag))
}
