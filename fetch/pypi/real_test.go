package pypi

import (
	"strings"
	"testing"
)

func TestRealWheelThatNeedsANewerGlibc(t *testing.T) {
	s := realSite(t)
	s.python, s.target = "3.10", `glibc = "2.17"`
	s.require("ale-py==0.8.0").expectFailure("ale-py 0.8.0 needs glibc 2.27")
}

func TestRealExtraThatNeedsSource(t *testing.T) {
	s := realSite(t)
	s.require("pandas[excel]<3").expectFailure(`add "odfpy" to python.build`)
	if lines := strings.Count(s.err.Error(), "\n"); lines > 50 {
		t.Errorf("the error has %d lines", lines)
	}
}

func TestRealLimitThatLeavesOnlyOldReleases(t *testing.T) {
	s := realSite(t)
	s.require("numpy<1.20").expectFailure("you require numpy<1.20", "requirements.txt:1 asks for numpy<1.20", "numpy 1.19.5 has no wheel for this Python")
	if lines := strings.Count(s.err.Error(), "\n"); lines > 10 {
		t.Errorf("the error has %d lines: %v", lines, s.err)
	}
}

func TestRealStableABI(t *testing.T) {
	s := realSite(t)
	s.python = "3.8"
	contains(t, s.require("cryptography==3.4.8").artifact("cryptography").File, "cp36-abi3")
}

func TestRealSdist(t *testing.T) {
	s := realSite(t)
	s.require("unicodecsv==0.14.1").expectFailure("published only as source")
	first := s.resolve("packages = 'unicodecsv==0.14.1'\nbuild = 'unicodecsv'").expect("unicodecsv-0.14.1").artifact("unicodecsv")
	if again := s.resolve("packages = 'unicodecsv==0.14.1'\nbuild = 'unicodecsv'").artifact("unicodecsv"); again.SHA256 != first.SHA256 {
		t.Error("two builds of the same source differ")
	}
}

func TestRealDeltaFollowsSpark(t *testing.T) {
	s := realSite(t)
	s.spark = "3.5.5"
	if delta := s.require("delta-spark").artifact("delta-spark"); !strings.HasPrefix(delta.Version, "3.3.") || s.artifact("pyspark").Name+s.artifact("py4j").Name != "" {
		t.Errorf("locked %+v", s.locked.Artifacts)
	}
}
