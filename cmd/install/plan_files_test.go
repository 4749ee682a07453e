package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"ferry/internal/apply"
	"ferry/internal/term"
)

func TestHostsThatGetTheSameChangeShareItsDiff(t *testing.T) {
	host := func(name, change string) hostPlan {
		return hostPlan{
			HostChanges: apply.HostChanges{Name: name},
			Files:       []apply.FileDiff{{Path: "env.sh", Change: apply.FileChanged, Diff: " address " + name + "\n" + change + "\n"}},
		}
	}
	var out strings.Builder
	printFiles(term.New(&out, io.Discard), []hostPlan{host("a", "+x"), host("b", "+y"), host("c", "+x")})
	if want := "On a, c:\n  change  env.sh\n address a\n+x\n\nOn b:\n  change  env.sh\n address b\n+y\n\n"; out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}

func TestAFirstPlanNamesTheLargestFiles(t *testing.T) {
	host := hostPlan{HostChanges: apply.HostChanges{Name: "a"}, bare: true}
	for size := range int64(9) {
		host.Send = append(host.Send, fileToSend{fmt.Sprint("file", size), size})
		host.Files = append(host.Files, apply.FileDiff{Path: fmt.Sprint("config", size), Change: apply.FileAdded})
	}
	var out strings.Builder
	printFiles(term.New(&out, io.Discard), []hostPlan{host})
	if text := out.String(); !strings.HasPrefix(text, "On a:\n  send    file8") || strings.Contains(text, "file3") || strings.Contains(text, "config0") {
		t.Errorf("got\n%s", text)
	}
}
