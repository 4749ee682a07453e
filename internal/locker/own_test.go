package locker

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"runtime"
	"testing"

	"ferry/fetch/fetchtest"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/manifest"
	"ferry/test/harness"
)

// The start of an executable for each architecture.
const (
	elfX86 = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\x3e\x00"
	elfARM = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\xb7\x00"
)

func jdkTarball(t *testing.T, version, java string) []byte {
	return fetchtest.Tarball(t, map[string]string{"./jdk/bin/java": java, "./jdk/release": "IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"" + version + "\"\n"})
}

func TestOwnArchivesSayWhatTheyAre(t *testing.T) {
	p := newProject(t)
	p.write("x64.tgz", jdkTarball(t, "1.8.0_472", elfX86))
	p.write("arm.tgz", jdkTarball(t, "1.8.0_472", elfARM))
	spark := fetchtest.Tarball(t, map[string]string{"s/jars/spark-core_2.13-3.5.1.jar": "", "s/jars/hadoop-client-api-3.3.4.jar": ""})
	var hadoop bytes.Buffer
	members := zip.NewWriter(&hadoop)
	_, testsErr := members.Create("share/hadoop/common/hadoop-common-3.3.6-tests.jar")
	_, mainErr := members.Create("share/hadoop/common/hadoop-common-3.3.6.jar")
	if err := errors.Join(testsErr, mainErr, members.Close()); err != nil {
		t.Fatal(err)
	}
	p.write("hadoop.zip", hadoop.Bytes())

	result := p.mustLock("target.arch = ['x86_64', 'aarch64']\njdk.file = ['arm.tgz', 'x64.tgz']\nhadoop.file = 'hadoop.zip'\n" +
		"python = {version = '3.9', source = 'system'}\n[spark]\nurl = '" + p.Put("/download", spark) + "'\nsha256 = '" + fetchtest.SHA256(spark) + "'")
	if got := manifest.StackOf(&result.Release); got != (manifest.Stack{JDK: "8.0.472", Spark: "3.5.1", Scala: "2.13", Hadoop: "3.3.6", Python: "3.9"}) {
		t.Errorf("got %+v", got)
	}
	jdk, zipped := result.Find(content.KindJDK).For(content.ArchX86), result.Find(content.KindHadoop).Artifacts[0].Place
	if files(jdk) != "x64.tgz" || jdk[0].Path != "x64.tgz" || jdk[0].Place.Strip != 1 || zipped.Strip != 0 || zipped.Format != content.FormatZip {
		t.Errorf("got %+v and %+v", jdk, zipped)
	}
}

func TestOwnPython(t *testing.T) {
	p := newProject(t)
	p.write("py.tgz", fetchtest.Tarball(t, map[string]string{
		"python/bin/python3.12": elfX86, "python/include/python3.12/patchlevel.h": "#define PY_VERSION              \"3.12.4\"\n",
	}))
	if got := p.mustLock("python.file = 'py.tgz'").Find(content.KindPython).Version; got != "3.12.4" {
		t.Errorf("got %s", got)
	}
}

func TestOwnArchiveMustRunOnTheTargetsGlibc(t *testing.T) {
	native, err := os.ReadFile("/bin/ls")
	if err != nil || runtime.GOOS+runtime.GOARCH != "linuxamd64" || !bytes.Contains(native, []byte("GLIBC_2.28")) {
		harness.Lacking(t, "a /bin/ls for Linux on x86_64 that requires GLIBC_2.28")
	}
	p := newProject(t)
	p.write("jdk.tgz", jdkTarball(t, "17.0.1", string(native)))
	p.mustLock("jdk.file = 'jdk.tgz'\ntarget.glibc = '2.99'")
	p.mustFail("jdk.file = 'jdk.tgz'\ntarget.glibc = '2.17'", fault.CodeInput, "bundle.toml:1:", "bin/java needs glibc 2.", "target.glibc is 2.17")
}

func TestWrongArchivesAreRefusedWhileStillConnected(t *testing.T) {
	p := newProject(t)
	p.write("21.tgz", jdkTarball(t, "21.0.1", elfX86))
	p.write("arm.tgz", jdkTarball(t, "17.0.1", elfARM))
	p.write("mac.tgz", jdkTarball(t, "17.0.1", "\xcf\xfa\xed\xfe"))
	p.write("login.tgz", []byte("<html>Please sign in</html>"))
	p.write("bare.tgz", fetchtest.Tarball(t, map[string]string{"s/jars/spark-core_2.12-3.5.7.jar": ""}))
	p.PutApache(p.publisher, sparkTarball, []byte("spark"))
	for text, phrase := range map[string]string{
		"jdk = {file = '21.tgz', version = 17}": "holds version 21.0.1, not 17",
		"jdk.file = '21.tgz'\n" + apacheSpark:   "not on JDK 21",
		"jdk.file = 'arm.tgz'":                  "0 archives for x86_64",
		"jdk.file = 'mac.tgz'":                  "not for Linux",
		"jdk.file = 'login.tgz'":                "neither a .tar.gz nor a .zip",
		"hadoop.file = '21.tgz'":                "lacks share/hadoop",
		"spark.file = 'bare.tgz'":               "lacks Hadoop's client",
	} {
		p.mustFail(text, fault.CodeInput, "bundle.toml:1:", phrase)
	}
}
