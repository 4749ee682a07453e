package drift

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed bytecode.py
var bytecodeChecker string

const (
	cacheFolder = "__pycache__"
	maxBytecode = 64 << 20
)

var cachedModule = regexp.MustCompile(`^(.*)/` + cacheFolder + `/([^/]+?)\.[^./]+-\d+(?:\.opt-[12])?\.pyc$`)

// WithoutSoundBytecode drops the findings about Python bytecode that is just what the reference's source compiles to.
// Compiling twice need not give the same bytes, and a job that runs as the trees' owner caches more of it.
// The interpreter must be a trusted one.
func WithoutSoundBytecode(ctx context.Context, interpreter string, findings []Finding) ([]Finding, error) {
	var pairs [][2]string
	sound := map[string]bool{}
	for _, finding := range findings {
		have, err := finding.installed()
		if err != nil {
			return nil, err
		}
		if have == nil || finding.AccessOnly || have.uid != os.Geteuid() || have.grants != nil {
			continue
		}
		if module := cachedModule.FindStringSubmatch(finding.reference); module != nil {
			if have.Mode().IsRegular() && have.permissions&^0o644 == 0 && have.Size() <= maxBytecode {
				pairs = append(pairs, [2]string{finding.Path, module[1] + "/" + module[2] + ".py"})
			}
		} else if finding.Kind == Added && have.IsDir() && have.Name() == cacheFolder {
			// A umask of 002 is common, and harmless while the group is the owner's own.
			sound[finding.Path] = have.permissions&0o002 == 0 && (have.permissions&0o020 == 0 || have.gid == os.Getegid())
		}
	}
	agreeing, err := checkBytecode(ctx, interpreter, pairs)
	for _, path := range agreeing {
		sound[path] = true
	}
	// A cache folder is no drift, unless it lies in a folder that is.
	added := map[string]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		harmless := sound[f.Path] && !added[filepath.Dir(f.Path)]
		if !harmless && f.Kind == Added {
			added[f.Path] = true
		}
		return harmless
	}), err
}

func checkBytecode(ctx context.Context, interpreter string, pairs [][2]string) (agreeing []string, err error) {
	for len(pairs) > 0 {
		request, _ := json.Marshal(pairs)
		cmd := exec.CommandContext(ctx, interpreter, "-I", "-S", "-B", "-W", "ignore", "-c", bytecodeChecker)
		cmd.Stdin = bytes.NewReader(request)
		output, err := cmd.Output()
		verdicts := strings.Fields(string(output))
		for i, verdict := range verdicts {
			if agrees, _ := strconv.ParseBool(verdict); agrees {
				agreeing = append(agreeing, pairs[i][0])
			}
		}
		// Damaged bytecode can crash Python, which is a verdict on that one file.
		if exit, ended := errors.AsType[*exec.ExitError](err); err != nil && (!ended || exit.Exited() || ctx.Err() != nil) {
			return nil, &os.PathError{Op: "check bytecode with", Path: interpreter, Err: err}
		}
		pairs = pairs[min(len(verdicts)+1, len(pairs)):]
	}
	return agreeing, nil
}
