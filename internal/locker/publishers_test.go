package locker

import (
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/fetch/fetchtest"
	"ferry/internal/content"
	"ferry/internal/fault"
)

const (
	apacheSpark  = "[spark]\nversion = '3.5.7'\nsource = 'apache'\nmirror = 'SITE'\n"
	sparkTarball = "/spark/spark-3.5.7/spark-3.5.7-bin-hadoop3.tgz"
)

func files(artifacts []content.Artifact) string {
	var names []string
	for _, a := range artifacts {
		names = append(names, a.File)
	}
	return strings.Join(names, " ")
}

func TestApacheSparkCarriesItsEvidence(t *testing.T) {
	p := newProject(t)
	p.PutApache(p.publisher, "/old"+sparkTarball, []byte("spark"))
	spark := p.mustLock(strings.Replace(apacheSpark, "'SITE'", "['SITE/current', 'SITE/old/']", 1)).Find(content.KindSpark)
	const name = "spark-3.5.7-bin-hadoop3.tgz"
	if got, want := files(spark.Artifacts), name+" "+name+".sha512 "+name+".asc "+p.publisher.Fingerprint+".asc"; got != want || spark.Scala != "2.12" {
		t.Fatalf("got %s with Scala %s, want %s", got, spark.Scala, want)
	}
	signature, key := spark.Artifacts[2], spark.Artifacts[3]
	if signature.Evidence.Fingerprint != p.publisher.Fingerprint || signature.Evidence.Subject != fetchtest.SHA256([]byte("spark")) {
		t.Errorf("signature: %+v", signature.Evidence)
	}
	if strings.TrimSpace(key.Text) != string(p.publisher.Keys) {
		t.Errorf("the lock holds other keys than the signer's:\n%s", key.Text)
	}
	if !strings.Contains(p.progress.String(), "trying "+p.URL+"/old instead") {
		t.Errorf("the second mirror was not announced:\n%s", &p.progress)
	}

	p.PutApache(p.publisher, "/spark/spark-3.5.7/spark-3.5.7-bin-hadoop3-scala2.13.tgz", []byte("other"))
	if spark = p.mustLock(apacheSpark + "scala = 2.13").Find(content.KindSpark); spark.Scala != "2.13" || spark.Artifacts[0].Size != 5 {
		t.Errorf("got %+v", spark)
	}
}

func TestAFailedCheckNeverLeadsToAnotherSource(t *testing.T) {
	stranger := fetchtest.NewPublisher(t)
	for phrase, spoil := range map[string]func(*project) (extra string){
		"does not match its checksum":  func(p *project) string { p.Put(sparkTarball, []byte("trojan")); return "" },
		"holds no checksum":            func(p *project) string { p.Put(sparkTarball+".sha512", []byte("<html>")); return "" },
		"does not match its signature": func(p *project) string { p.Put(sparkTarball+".asc", p.publisher.Sign(nil)); return "" },
		"none of the publisher's keys": func(p *project) string { p.Put(sparkTarball+".asc", stranger.Sign([]byte("spark"))); return "" },
		"is revoked":                   func(p *project) string { p.Put("/spark/KEYS", p.publisher.ExportRevokedKeys()); return "" },
		".asc: not found":              func(p *project) string { p.Remove(sparkTarball + ".asc"); return "" },
		"KEYS: not found":              func(p *project) string { p.Remove("/spark/KEYS"); return "" },
		"signed it, not":               func(*project) string { return "fingerprint = '" + stranger.Fingerprint + "'\n" },
	} {
		t.Run(phrase, func(t *testing.T) {
			p, other := newProject(t), fetchtest.NewSite(t)
			p.PutApache(p.publisher, sparkTarball, []byte("spark"))
			other.PutApache(p.publisher, sparkTarball, []byte("spark"))
			p.mustFail("python = {version = '3.11', source = 'system', index = '"+other.URL+"'}\n"+
				"[spark]\nversion = '3.5.7'\nsource = ['apache', 'pypi']\nmirror = ['SITE', '"+other.URL+"']\n"+spoil(p), fault.CodeFailed, phrase)
			if n := len(other.Requests()); n > 0 {
				t.Errorf("%d requests went to the next mirror or source", n)
			}
		})
	}
}

func TestLockNamesAWrongClock(t *testing.T) {
	now := time.Now()
	readClock := func() time.Time { return now }
	p, publisher := newProject(t), fetchtest.NewPublisherWithClock(t, readClock)
	now = now.Add(time.Hour)
	p.PutApache(publisher, sparkTarball, []byte("spark"))
	if p.mustLock(apacheSpark); !strings.Contains(p.progress.String(), "check the clock") {
		t.Errorf("no warning for a signature that is newer than the clock:\n%s", &p.progress)
	}

	p = newProject(t)
	p.PutApache(fetchtest.NewPublisherWithClock(t, readClock), sparkTarball, []byte("spark"))
	p.mustFail(apacheSpark, fault.CodeFailed, "clock is wrong", "set this machine's date")
}

func TestHadoopForARM(t *testing.T) {
	const stem = "/hadoop/common/hadoop-3.4.2/hadoop-3.4.2"
	for _, ending := range []string{"-aarch64.tar.gz", "-aarch64-lean.tar.gz", ".tar.gz"} {
		p := newProject(t)
		p.PutApache(p.publisher, stem+ending, []byte("arm"))
		p.PutApache(p.publisher, stem+".tar.gz", []byte("x86"))
		hadoop := p.mustLock("target.arch = ['x86_64', 'aarch64']\n[hadoop]\nversion = '3.4.2'\nsource = 'apache'\nmirror = 'SITE'").Find(content.KindHadoop)
		x86, arm := hadoop.For(content.ArchX86), hadoop.For(content.ArchARM)
		if files(x86) != "hadoop-3.4.2.tar.gz" || files(arm) != "hadoop-3.4.2"+ending {
			t.Fatalf("%s: got %s and %s", ending, files(x86), files(arm))
		}
		if slices.Contains(x86[0].Place.Skip, "lib/native") || slices.Contains(arm[0].Place.Skip, "lib/native") != (ending == ".tar.gz") {
			t.Errorf("%s: skips %v and %v", ending, x86[0].Place.Skip, arm[0].Place.Skip)
		}
	}
}

func TestTemurin(t *testing.T) {
	p := newProject(t)
	tarball := p.PutTemurin(p.publisher, "8", "jdk8u502-b07", "x64", p.tarball("jdk"))
	text := strings.Replace(temurinJDK, "17", "8", 1)
	p.mustFail(strings.Replace(text, "fingerprint", "# ", 1), fault.CodeFailed, "not 3B04D753C9050D9A5D343F39843C48A565F8F04B")

	jdk := p.mustLock(text).Find(content.KindJDK)
	const name = "OpenJDK8U-jdk_x64_linux_hotspot_8u502b07.tar.gz"
	if got := files(jdk.Artifacts); jdk.Version != "8.0.502" || !strings.HasPrefix(got, name+" "+name+".sha256.txt "+name+".sig ") {
		t.Errorf("got %s: %s", jdk.Version, got)
	}

	p.PutTemurin(p.publisher, "8", "jdk8u502-b07", "x64", p.tarball("new"))
	p.Put(tarball, []byte("bad"))
	p.options.Upgrade = true
	p.mustFail(text, fault.CodeFailed, "does not match its checksum")
}

func TestStandalonePython(t *testing.T) {
	p := newProject(t)
	p.PutStandalone("20250101", p.tarball("old"), "3.9.21")
	p.PutStandalone("20260814", p.tarball("python"), "3.1.4", "3.11.9", "3.11.10", "3.15.0rc1")
	if got := files(p.mustLock(standalonePython).Find(content.KindPython).Artifacts); got != "cpython-3.11.10+20260814-x86_64-unknown-linux-gnu-install_only_stripped.tar.gz SHA256SUMS" {
		t.Errorf("got %s", got)
	}
	older := strings.Replace(standalonePython, "3.11", "3.9", 1)
	p.mustFail(older, fault.CodeFailed, "has 3.1.4, 3.11.9, 3.11.10;", "release =")
	if got := p.mustLock(older + "release = 20250101").Find(content.KindPython).Version; got != "3.9.21" {
		t.Errorf("got %s", got)
	}
}

func TestOneMissingBuildDoesNotExcuseAnotherWithoutASignature(t *testing.T) {
	p, other := newProject(t), fetchtest.NewSite(t)
	p.Remove(p.PutTemurin(p.publisher, "17", "jdk-17.0.9+8", "x64", p.tarball("jdk")) + ".sig")
	text := "target.arch = ['x86_64', 'aarch64']\n" + strings.Replace(temurinJDK, "'SITE'", "['SITE', '"+other.URL+"']", 1)
	p.mustFail(text, fault.CodeFailed, "cannot be checked")
	if n := len(other.Requests()); n > 0 {
		t.Errorf("%d requests went to the next mirror", n)
	}
}
