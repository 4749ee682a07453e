package media

import (
	"os"
	"path/filepath"
	"testing"
)

// Like testdata/format1, this lock must never be made again. It pins the stand-ins that a site has for installers.
func TestAFormat1LockStillBuilds(t *testing.T) {
	s := newSite(t)
	s.tool("cp", "-R", must(filepath.Abs("testdata/format1-lock"))+"/.", ".").OK()
	s.build("-f models.toml --locked --offline -o models.tar")
	s.inside("verify models.tar").Expect(0, "models 2")

	must(0, os.WriteFile(filepath.Join(s.bin, "ferry-install-linux-arm64"), []byte("a later release"), 0o600))
	s.bundle("lock -f models.toml --locked").Expect(2, "installer")
	s.build("-f models.toml --offline -o later.tar")
	s.inside("verify later.tar").Expect(0, "models 2")
}
