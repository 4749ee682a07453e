//go:build matrix

package stacks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"ferry/hosts"
	"ferry/test/harness"
)

// edgeSettings turns what the example's cluster.toml gives an edge into lines of spark-defaults.conf.
func edgeSettings(t *testing.T, path, prefix string) (lines string) {
	var cluster struct {
		Role map[string]struct{ Config map[string]map[string]any }
	}
	if _, err := hosts.Load(path); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	if err := toml.Unmarshal(text, &cluster); err != nil {
		t.Fatal(err)
	}
	for key, value := range cluster.Role["edge"].Config["spark-defaults"] {
		items := strings.Fields(strings.Trim(fmt.Sprint(value), "[]"))
		lines += key + " " + strings.ReplaceAll(strings.Join(items, ","), "/opt/ferry", prefix) + "\n"
	}
	return lines
}

func TestTheMLStackExampleRunsWithoutANetwork(t *testing.T) {
	harness.NeedUserNamespaces(t)
	harness.Binary(t, "ferry-install-linux-amd64")
	harness.Binary(t, "ferry-install-linux-arm64")
	dir, example := t.TempDir(), filepath.Join(harness.Root(t), "examples/ml-stack")
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	harness.Bundle(t, dir, "keygen", "--out", "key").OK()
	harness.Bundle(t, dir, "build", "--key", "key", "-o", "ml-stack.tar").OK()

	prefix, err := os.MkdirTemp("/var/tmp", "ferry-test-") // /tmp is often small or noexec
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(prefix)
	// --local takes no cluster.toml, so its settings are added by hand. The smoke tests must pass with them too.
	const script = `ip link set lo up
		"$0" apply --local --prefix "$1" ml-stack.tar --trust allowed_signers --no-smoke
		. "$1/current/env.sh"
		echo "$2" >>"$SPARK_CONF_DIR/spark-defaults.conf"
		JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 spark-submit --conf spark.executorEnv.JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 churn.py
		"$0" smoke --local --prefix "$1"`
	// The namespaces have only loopback, and end every daemon with the script.
	sealed := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"bash", "-ec", script, harness.Binary(t, "ferry-install"), prefix, edgeSettings(t, example+"/cluster.toml", prefix))
	sealed.Dir = dir
	result := harness.Run(t, sealed).Expect(0, "3000 customers now, 4000 before the delete", "on 750 customers")
	t.Log(result.Stdout)

	var auc float64
	_, figure, _ := strings.Cut(result.Stdout, "\nAUC ")
	if _, err := fmt.Sscan(figure, &auc); err != nil || auc < 0.9 {
		t.Errorf("the model's AUC is %v (%v)", auc, err)
	}
}
